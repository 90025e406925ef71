<?xml version="1.0" encoding="UTF-8"?>
<!-- Without multicast, as on localhost, Cyclone DDS numbers the processes of a computer and stops at 9 on Humble.
     An AGV's rig alone has more. -->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <Discovery>
      <MaxAutoParticipantIndex>60</MaxAutoParticipantIndex>
    </Discovery>
  </Domain>
</CycloneDDS>
