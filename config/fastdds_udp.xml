<?xml version="1.0" encoding="UTF-8"?>
<!-- As fastdds.xml, but a node listens on UDP alone. It still sends through shared memory to those that ask.
     Fast DDS's shared memory waits by the wall clock, so a step back can leave a listener deaf for as long. -->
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
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="steel_inventory" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
  <publisher profile_name="service">
    <qos>
      <reliability>
        <max_blocking_time><sec>3</sec></max_blocking_time>
      </reliability>
    </qos>
  </publisher>
</profiles>
