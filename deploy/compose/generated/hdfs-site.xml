<?xml version="1.0"?>
<!-- Written by "make compose-files" from internal/testbed. Do not edit. -->
<configuration>
  <property>
    <name>dfs.namenode.safemode.extension</name>
    <value>0</value>
  </property>
  <property>
    <name>dfs.replication</name>
    <value>1</value>
  </property>
</configuration>
