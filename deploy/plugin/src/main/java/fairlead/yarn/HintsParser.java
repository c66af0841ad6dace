package fairlead.yarn;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import fairlead.yarn.placement.Parameters;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * Reads hints token by token, so that neither the stack nor the heap grows with nesting or with unknown fields.
 * Null stands for an empty list or map, as Go encodes them.
 */
final class HintsParser {
  private static final JsonFactory JSON = new JsonFactory()
      .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
  private static final int MAX_OWNER_LENGTH = 1024;
  /** Jackson converts a number in time quadratic in its length. */
  private static final int MAX_NUMBER_LENGTH = 64;

  private final JsonParser parser;
  private int queueCount;

  private HintsParser(JsonParser parser) {
    this.parser = parser;
  }

  static Hints parse(byte[] json) {
    try (JsonParser parser = JSON.createParser(json)) {
      return new HintsParser(parser).readHints();
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("invalid JSON: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw new IllegalArgumentException("invalid JSON: " + e.getMessage(), e);
    }
  }

  private Hints readHints() throws IOException {
    boolean hasVersion = false;
    String owner = "";
    long ttlMillis = 0;
    Map<String, Double> parameters = Collections.emptyMap();
    Map<String, Hints.Partition> partitions = Collections.emptyMap();
    Map<ApplicationId, Integer> applicationRanks = Collections.emptyMap();
    require(parser.nextToken() == JsonToken.START_OBJECT, "hints must be a JSON object");
    for (String field = readFieldName(); field != null; field = readFieldName()) {
      switch (field) {
        case "version":
          long version = readInteger(field);
          require(version == Hints.VERSION, "version is %d, and this plug-in reads version %d", version, Hints.VERSION);
          hasVersion = true;
          break;
        case "owner":
          owner = readString(field);
          break;
        case "ttl_ms":
          ttlMillis = readInteger(field);
          break;
        case "parameters":
          parameters = readNumberMap(field);
          break;
        case "partitions":
          partitions = readPartitions();
          break;
        case "applications":
          applicationRanks = readApplicationRanks();
          break;
        default:
          throw createUnknownFieldError(field);
      }
    }
    require(parser.nextToken() == null, "data follows the hints object");
    require(hasVersion, "version is missing");
    require(!owner.isEmpty() && owner.length() <= MAX_OWNER_LENGTH, "owner must have 1 to %d characters", MAX_OWNER_LENGTH);
    require(ttlMillis > 0 && ttlMillis <= Hints.MAX_TTL_MILLIS, "ttl_ms is %d, and must be from 1 to %d", ttlMillis, Hints.MAX_TTL_MILLIS);
    return new Hints(owner, ttlMillis, Parameters.from(parameters), partitions, applicationRanks);
  }

  private Map<String, Hints.Partition> readPartitions() throws IOException {
    Map<String, Hints.Partition> partitions = new HashMap<>();
    if (enterContainer(JsonToken.START_ARRAY, "partitions must be an array")) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        Hints.Partition partition = readPartition();
        require(partitions.put(partition.getName(), partition) == null, "partition \"%s\" is listed twice", partition.getName());
      }
    }
    return partitions;
  }

  private Hints.Partition readPartition() throws IOException {
    String name = null;
    Map<String, Double> prices = Collections.emptyMap();
    boolean backlogged = false;
    Map<String, Hints.Queue> queues = Collections.emptyMap();
    require(parser.currentToken() == JsonToken.START_OBJECT, "a partition must be an object");
    for (String field = readFieldName(); field != null; field = readFieldName()) {
      switch (field) {
        case "name":
          name = readString(field);
          break;
        case "prices":
          prices = readNumberMap(field);
          break;
        case "backlogged":
          backlogged = readBoolean(field);
          break;
        case "queues":
          queues = readQueues();
          break;
        default:
          throw createUnknownFieldError(field);
      }
    }
    require(name != null, "a partition's name is missing");
    prices.forEach((resource, price) -> require(price >= 0 && price <= 1, "the price of %s is %s, and must be from 0 to 1", resource, price));
    return new Hints.Partition(name, prices, backlogged, queues);
  }

  private Map<String, Hints.Queue> readQueues() throws IOException {
    Map<String, Hints.Queue> queues = new HashMap<>();
    if (enterContainer(JsonToken.START_ARRAY, "queues must be an array")) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        queueCount++;
        require(queueCount <= Hints.MAX_QUEUES, "more than %d queues are listed", Hints.MAX_QUEUES);
        Hints.Queue queue = readQueue();
        require(queues.put(queue.getPath(), queue) == null, "queue %s is listed twice in one partition", queue.getPath());
      }
    }
    return queues;
  }

  private Hints.Queue readQueue() throws IOException {
    String path = "";
    Double target = null;
    boolean shortestFirst = false;
    require(parser.currentToken() == JsonToken.START_OBJECT, "a queue must be an object");
    for (String field = readFieldName(); field != null; field = readFieldName()) {
      switch (field) {
        case "path":
          path = readString(field);
          break;
        case "target":
          target = readNumber(field);
          break;
        case "shortest_first":
          shortestFirst = readBoolean(field);
          break;
        default:
          throw createUnknownFieldError(field);
      }
    }
    require(!path.isEmpty(), "a queue's path is missing");
    require(target != null, "the target of %s is missing", path);
    require(target >= 0, "the target of %s is %s, and must not be negative", path, target);
    return new Hints.Queue(path, target, shortestFirst);
  }

  private Map<ApplicationId, Integer> readApplicationRanks() throws IOException {
    Map<ApplicationId, Integer> ranks = new HashMap<>();
    if (enterContainer(JsonToken.START_ARRAY, "applications must be an array")) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        require(ranks.size() < Hints.MAX_APPLICATIONS, "more than %d applications are listed", Hints.MAX_APPLICATIONS);
        String id = readString("an application id");
        require(ranks.put(ApplicationId.fromString(id), ranks.size()) == null, "%s is listed twice", id);
      }
    }
    return ranks;
  }

  private Map<String, Double> readNumberMap(String name) throws IOException {
    Map<String, Double> numbers = new HashMap<>();
    if (enterContainer(JsonToken.START_OBJECT, name + " must be an object")) {
      for (String key = readFieldName(); key != null; key = readFieldName()) {
        numbers.put(key, readNumber(name + "." + key));
      }
    }
    return numbers;
  }

  /** Returns false if the current value is null. */
  private boolean enterContainer(JsonToken start, String errorMessage) {
    require(parser.currentToken() == start || parser.currentToken() == JsonToken.VALUE_NULL, "%s", errorMessage);
    return parser.currentToken() == start;
  }

  /** Advances to the next field's value and returns the field's name, or null at the end of the object. */
  private String readFieldName() throws IOException {
    String name = parser.nextFieldName();
    if (name != null) {
      parser.nextToken();
    }
    return name;
  }

  private String readString(String name) throws IOException {
    require(parser.currentToken() == JsonToken.VALUE_STRING, "%s must be a string", name);
    return parser.getText();
  }

  private boolean readBoolean(String name) throws IOException {
    require(parser.currentToken().isBoolean(), "%s must be true or false", name);
    return parser.getBooleanValue();
  }

  private long readInteger(String name) throws IOException {
    require(parser.currentToken() == JsonToken.VALUE_NUMBER_INT && parser.getTextLength() <= MAX_NUMBER_LENGTH,
        "%s must be a 64-bit integer", name);
    return parser.getLongValue();
  }

  private double readNumber(String name) throws IOException {
    require(parser.currentToken().isNumeric() && parser.getTextLength() <= MAX_NUMBER_LENGTH && Double.isFinite(parser.getDoubleValue()),
        "%s must be a finite number", name);
    return parser.getDoubleValue();
  }

  private static IllegalArgumentException createUnknownFieldError(String field) {
    return new IllegalArgumentException("unknown field \"" + field + "\"");
  }

  private static void require(boolean condition, String format, Object... arguments) {
    if (!condition) {
      throw new IllegalArgumentException(String.format(format, arguments));
    }
  }
}
