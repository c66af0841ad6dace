package fairlead.yarn;

import static fairlead.yarn.HintsFixtures.encodeJson;
import static fairlead.yarn.HintsFixtures.formatHints;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintsTest {
  private static final String EXAMPLE = formatHints("daemon", 5000, ", 'partitions': ["
      + "{'name': '', 'prices': {'vcores': 0.25}, 'backlogged': true, 'queues': ["
      + "{'path': 'root.a', 'target': 0.75, 'shortest_first': true}, {'path': 'root.b', 'target': 0}]},"
      + "{'name': 'gpu', 'queues': null}], 'applications': ['application_7_0002', 'application_7_0001']");

  @Test
  void parsesEveryField() {
    Hints hints = Hints.parse(encodeJson(EXAMPLE));
    assertEquals("daemon", hints.getOwner());
    assertEquals(5000, hints.getTtlMillis());

    Hints.Partition partition = hints.getPartition("");
    assertTrue(partition.isBacklogged());
    assertEquals(0.25, partition.getPrice("vcores"));
    assertEquals(1, partition.getPrice("memory-mb"));
    assertEquals(0.75, partition.getQueue("root.a").getTarget());
    assertTrue(partition.getQueue("root.a").isShortestFirst());
    assertFalse(partition.getQueue("root.b").isShortestFirst());
    assertFalse(hints.getPartition("gpu").isBacklogged());
    assertNull(hints.getPartition("gpu").getQueue("root.a"));
    assertNull(hints.getPartition("ssd"));

    assertEquals(0, hints.getApplicationRank(ApplicationId.newInstance(7, 2)));
    assertEquals(1, hints.getApplicationRank(ApplicationId.newInstance(7, 1)));
    assertEquals(Hints.UNRANKED, hints.getApplicationRank(ApplicationId.newInstance(8, 1)));
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock =
      "'version': 1,      | 'version': 2,               | version is 2\n"
      + "'version': 1,    | ``                          | version is missing\n"
      + "'version': 1,    | 'version': 1, 'version': 1, | Duplicate field\n"
      + "'version': 1,    | 'version': 1, 'extra': 1,   | unknown field\n"
      + "'daemon'         | ''                          | owner must have\n"
      + "'daemon'         | 7                           | owner must be a string\n"
      + "5000             | 0                           | ttl_ms is 0\n"
      + "5000             | 3024000001                  | ttl_ms is 3024000001\n"
      + "5000             | 1.5                         | ttl_ms must be a 64-bit integer\n"
      + "5000             | 99999999999999999999        | out of range\n"
      + "'parameters': {  | 'parameters': {'x': 1e999,  | parameters.x must be a finite number\n"
      + "0.25             | 1.5                         | the price of vcores is 1.5\n"
      + "0.25             | -0.1                        | the price of vcores is -0.1\n"
      + "0.75             | -1                          | the target of root.a is -1\n"
      + "0.75             | NaN                         | invalid JSON\n"
      + "0.75             | '1'                         | target must be a finite number\n"
      + ", 'target': 0}   | }                           | the target of root.b is missing\n"
      + "'root.b'         | 'root.a'                    | root.a is listed twice\n"
      + "'root.b'         | ''                          | path is missing\n"
      + "'gpu'            | ''                          | is listed twice\n"
      + "'name': 'gpu',   | ``                          | name is missing\n"
      + "'backlogged': true | 'backlogged': 1           | backlogged must be true or false\n"
      + "null             | {}                          | queues must be an array\n"
      + "null             | [[[[]]]]                    | a queue must be an object\n"
      + "_0002            | _0001                       | application_7_0001 is listed twice\n"
      + "application_7_0002 | job_7_0002                | job_7_0002\n"
      + "_0001']}         | _0001']} {}                 | data follows\n")
  void rejectsInvalidValues(String original, String replacement, String expectedCause) {
    assertTrue(EXAMPLE.contains(original), original);
    assertRejected(EXAMPLE.replace(original, replacement), expectedCause);
  }

  @Test
  void limitsQueueCountAcrossPartitions() {
    String half = joinItems(Hints.MAX_QUEUES / 2, i -> "{'path': 'root.q" + i + "', 'target': 1}");
    String partitions = ", 'partitions': [{'name': '', 'queues': [" + half + "]}, {'name': 'gpu', 'queues': [" + half;
    assertEquals(Hints.MAX_QUEUES / 2, Hints.parse(encodeJson(formatHints("a", 1, partitions + "]}]"))).getPartition("gpu").getQueues().size());
    assertRejected(formatHints("a", 1, partitions + ", {'path': 'root.x', 'target': 1}]}]"), "more than 20000 queues");
  }

  @Test
  void limitsApplicationCount() {
    String applications = ", 'applications': [" + joinItems(Hints.MAX_APPLICATIONS, i -> "'application_7_" + i + "'");
    assertEquals(9999, Hints.parse(encodeJson(formatHints("a", 1, applications + "]"))).getApplicationRank(ApplicationId.newInstance(7, 9999)));
    assertRejected(formatHints("a", 1, applications + ", 'application_8_1']"), "more than 10000 applications");
  }

  @Test
  void rejectsVeryLongNumbers() {
    assertRejected(EXAMPLE.replace("0.75", "0." + joinItems(100, i -> "1").replace(",", "")), "target must be a finite number");
  }

  @Test
  void rejectsEveryTruncation() {
    byte[] json = encodeJson(EXAMPLE);
    for (int length = 0; length < json.length; length++) {
      byte[] truncated = Arrays.copyOf(json, length);
      assertThrows(IllegalArgumentException.class, () -> Hints.parse(truncated), "length " + length);
    }
  }

  @Test
  void throwsOnlyIllegalArgumentExceptionForCorruptBytes() {
    Random random = new Random(1);
    int rejectedCount = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] json = encodeJson(EXAMPLE);
      json[random.nextInt(json.length)] = (byte) random.nextInt(256);
      try {
        Hints.parse(json);
      } catch (IllegalArgumentException expected) {
        rejectedCount++;
      }
    }
    assertTrue(rejectedCount > 2500, rejectedCount + " rejected");
  }

  private static String joinItems(int count, IntFunction<String> formatItem) {
    return IntStream.range(0, count).mapToObj(formatItem).collect(Collectors.joining(","));
  }

  private static void assertRejected(String json, String expectedCause) {
    String cause = assertThrows(IllegalArgumentException.class, () -> Hints.parse(encodeJson(json))).getMessage();
    assertTrue(cause.contains(expectedCause), cause);
  }
}
