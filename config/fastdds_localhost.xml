<?xml version="1.0" encoding="UTF-8"?>
<!-- For the demo and the tests: nothing leaves this computer.
     Fast DDS's default shared-memory segment is 512 KB. A 1080p colour and depth pair is 10 MB. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>25165824</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="steel_inventory" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <!-- A server may hear a new client's request before it has discovered where the answer goes.
       By default it waits 0.1 s for that, and then drops the answer. -->
  <publisher profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time><sec>3</sec></max_blocking_time>
      </reliability>
    </qos>
  </publisher>
</profiles>
