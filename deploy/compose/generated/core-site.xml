<?xml version="1.0"?>
<!-- Written by "make compose-files" from internal/testbed. Do not edit. -->
<configuration>
  <property>
    <name>fs.defaultFS</name>
    <value>hdfs://namenode:8020</value>
  </property>
</configuration>
