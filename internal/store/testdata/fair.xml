<?xml version="1.0"?>
<allocations>
  <queue name="etl">
    <weight><![CDATA[3]]></weight>
    <maxResources>4096 mb, 4 vcores</maxResources>
  </queue>
  <queue name="adhoc"/>
</allocations>
