package fairlead.yarn;

import java.nio.charset.StandardCharsets;

/** Builds hints as JSON. Single quotes stand for double quotes. */
public final class HintsFixtures {
  static final String PARAMETERS = "{'share_weight': 0.6, 'backlog_share_weight': 1.5, 'size_weight': 0.25, 'order_weight': 0.5, 'bias_gain': 8, "
      + "'max_bias': 1, 'request_margin': 0.1, 'request_wait': 3, 'node_margin': 0.3, 'node_wait': 3, 'reserve_cost': 0.2, "
      + "'shortfall_weight': 1, 'max_wait': 100, 'max_deferral': 10, 'idle_share': 0.25, 'idle_wait': 5}";

  private HintsFixtures() {
  }

  /** The value of moreFields is empty, or begins with a comma. */
  static String formatHints(String owner, long ttlMillis, String moreFields) {
    return "{'version': 1, 'owner': '" + owner + "', 'ttl_ms': " + ttlMillis + ", 'parameters': " + PARAMETERS + moreFields + "}";
  }

  /** Puts hints in force for the allocators of this JVM, or clears them if fields is null. */
  public static void setHints(String fields) {
    if (fields == null) {
      Plugin.INSTANCE.getHolder().clearHints();
    } else {
      Plugin.INSTANCE.getHolder().putHints(Hints.parse(encodeJson(formatHints("test", 3_600_000, ", " + fields))), true);
    }
  }

  static byte[] encodeJson(String json) {
    return json.replace('\'', '"').getBytes(StandardCharsets.UTF_8);
  }
}
