# What every Hadoop service has in common.
services:
  hadoop:
    image: apache/hadoop:${HADOOP_TAG:-3.4.1}
    platform: linux/amd64
    environment:
      HADOOP_HEAPSIZE_MAX: 512m
    volumes:
      - ./generated/core-site.xml:/opt/hadoop/etc/hadoop/core-site.xml:ro
      - ./generated/hdfs-site.xml:/opt/hadoop/etc/hadoop/hdfs-site.xml:ro
      - ./generated/yarn-site.xml:/opt/hadoop/etc/hadoop/yarn-site.xml:ro
      - ./generated/capacity-scheduler.xml:/opt/hadoop/etc/hadoop/capacity-scheduler.xml:ro
