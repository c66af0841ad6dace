# Written by "make compose-files" from internal/testbed. Do not edit.
services:
  nodemanager1:
    extends: {file: ../hadoop.yaml, service: hadoop}
    hostname: nodemanager1
    command: [yarn, nodemanager, -Dyarn.nodemanager.resource.cpu-vcores=8, -Dyarn.nodemanager.resource.memory-mb=49152]
    depends_on:
      resourcemanager: {condition: service_healthy}
  nodemanager2:
    extends: {file: ../hadoop.yaml, service: hadoop}
    hostname: nodemanager2
    command: [yarn, nodemanager, -Dyarn.nodemanager.resource.cpu-vcores=8, -Dyarn.nodemanager.resource.memory-mb=49152]
    depends_on:
      resourcemanager: {condition: service_healthy}
  nodemanager3:
    extends: {file: ../hadoop.yaml, service: hadoop}
    hostname: nodemanager3
    command: [yarn, nodemanager, -Dyarn.nodemanager.resource.cpu-vcores=48, -Dyarn.nodemanager.resource.memory-mb=8192]
    depends_on:
      resourcemanager: {condition: service_healthy}
  nodemanager4:
    extends: {file: ../hadoop.yaml, service: hadoop}
    hostname: nodemanager4
    command: [yarn, nodemanager, -Dyarn.nodemanager.resource.cpu-vcores=48, -Dyarn.nodemanager.resource.memory-mb=8192]
    depends_on:
      resourcemanager: {condition: service_healthy}
