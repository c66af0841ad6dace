<?xml version="1.0"?>
<allocations fairlead-mark="v1;owner=me">
  <queue name="ann" fairlead-made="queue" fairlead-mark="v1;weight=:1.5">
    <weight>1.5</weight>
  </queue>
  <queue name="etl" fairlead-mark="v1;weight=3:2">
    <weight fairlead-was="3" fairlead-spelling="&lt;![CDATA[3]]&gt;">2</weight>
    <maxResources>4096 mb, 4 vcores</maxResources>
  </queue>
  <queue name="adhoc" fairlead-mark="v1;weight=:1.5" fairlead-made="body">
    <weight>1.5</weight>
  </queue>
</allocations>
