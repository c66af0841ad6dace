package fairlead.yarn;

import fairlead.yarn.placement.Parameters;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** The policy that the daemon sent. It is immutable, and every lookup is by hash. The Go package internal/hints defines the format. */
public final class Hints {
  public static final int VERSION = 1;
  public static final int MAX_BYTES = 4 << 20;
  public static final int MAX_QUEUES = 20_000;
  public static final int MAX_APPLICATIONS = 10_000;
  public static final long MAX_TTL_MILLIS = 35L * 24 * 60 * 60 * 1000;
  /** The rank of an application that is not listed, which sorts after every listed one. */
  public static final int UNRANKED = Integer.MAX_VALUE;

  private final String owner;
  private final long ttlMillis;
  private final Parameters parameters;
  private final Map<String, Partition> partitions;
  private final Map<ApplicationId, Integer> applicationRanks;

  Hints(String owner, long ttlMillis, Parameters parameters, Map<String, Partition> partitions,
      Map<ApplicationId, Integer> applicationRanks) {
    this.owner = owner;
    this.ttlMillis = ttlMillis;
    this.parameters = parameters;
    this.partitions = Collections.unmodifiableMap(partitions);
    this.applicationRanks = applicationRanks;
  }

  /**
   * Parses and validates hints.
   *
   * @throws IllegalArgumentException with the cause, if json is not valid hints
   */
  public static Hints parse(byte[] json) {
    return HintsParser.parse(json);
  }

  public String getOwner() {
    return owner;
  }

  public long getTtlMillis() {
    return ttlMillis;
  }

  public Parameters getParameters() {
    return parameters;
  }

  /** Returns null for a partition that is not listed. The default partition's name is empty. */
  public Partition getPartition(String name) {
    return partitions.get(name);
  }

  /** Returns the partitions by name. */
  public Map<String, Partition> getPartitions() {
    return partitions;
  }

  /** Returns 0 for the most urgent application, and {@link #UNRANKED} for one that is not listed. */
  public int getApplicationRank(ApplicationId id) {
    return applicationRanks.getOrDefault(id, UNRANKED);
  }

  /** The hints for one node partition. */
  public static final class Partition {
    private final String name;
    private final Map<String, Double> prices;
    private final boolean backlogged;
    private final Map<String, Queue> queues;

    Partition(String name, Map<String, Double> prices, boolean backlogged, Map<String, Queue> queues) {
      this.name = name;
      this.prices = prices;
      this.backlogged = backlogged;
      this.queues = Collections.unmodifiableMap(queues);
    }

    public String getName() {
      return name;
    }

    /** Returns the scarcity of a resource, by its YARN name, from 0 to 1. An absent resource has price 1. */
    public double getPrice(String resourceName) {
      Double price = prices.get(resourceName);
      return price == null ? 1 : price;
    }

    public boolean isBacklogged() {
      return backlogged;
    }

    /** Returns null for a queue that is not listed. */
    public Queue getQueue(String path) {
      return queues.get(path);
    }

    /** Returns the leaf queues by path. */
    public Map<String, Queue> getQueues() {
      return queues;
    }
  }

  /** The hints for one leaf queue in one partition. */
  public static final class Queue {
    private final String path;
    private final double target;
    private final boolean shortestFirst;

    Queue(String path, double target, boolean shortestFirst) {
      this.path = path;
      this.target = target;
      this.shortestFirst = shortestFirst;
    }

    public String getPath() {
      return path;
    }

    /** Returns the dominant share that the queue is due. It is finite and may be 0. */
    public double getTarget() {
      return target;
    }

    public boolean isShortestFirst() {
      return shortestFirst;
    }
  }
}
