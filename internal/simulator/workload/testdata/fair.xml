<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="batch"><queue name="sort"><weight>2</weight></queue></queue>
  <queue name="rest"/>
</allocations>
