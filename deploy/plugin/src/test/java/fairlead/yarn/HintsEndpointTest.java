package fairlead.yarn;

import static fairlead.yarn.HintsFixtures.encodeJson;
import static fairlead.yarn.HintsFixtures.formatHints;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import javax.ws.rs.core.Response;
import org.junit.jupiter.api.Test;

class HintsEndpointTest {
  private static final long TTL_MILLIS = 1000;

  /** System.nanoTime may overflow, so the clock starts just before it does. */
  private long nowNanos = Long.MAX_VALUE - 1;
  private long activeTerm;
  private String misconfiguration;
  private final Plugin plugin = new Plugin(() -> nowNanos, () -> activeTerm);
  private final HintsEndpoint endpoint = new HintsEndpoint(plugin, () -> misconfiguration);

  @Test
  void expiresHintsAfterTheirTtl() throws IOException {
    assertReply(200, "no-hints", endpoint.getStatus());
    assertEquals(TTL_MILLIS, assertReply(200, "active", putHints("a", false)).get("expires_in_ms").asLong());
    assertNotNull(plugin.getHints());
    nowNanos += TimeUnit.MILLISECONDS.toNanos(TTL_MILLIS) - 1;
    assertNotNull(plugin.getHints());
    nowNanos++;
    assertNull(plugin.getHints());
    assertFalse(assertReply(200, "expired", endpoint.getStatus()).has("owner"));
    assertReply(200, "active", putHints("b", false));
  }

  @Test
  void dropsHintsOfAnEarlierActiveTerm() throws IOException {
    putHints("a", false);
    activeTerm++;
    assertNull(plugin.getHints());
    assertReply(200, "no-hints", endpoint.getStatus());
    assertReply(200, "active", putHints("b", false));
  }

  @Test
  void refusesAnotherOwnerUnlessForced() throws IOException {
    putHints("a", false);
    assertReply(200, "active", putHints("a", false));
    assertEquals("a", assertReply(409, "active", putHints("b", false)).get("owner").asText());
    assertReply(409, "active", endpoint.deleteHints("b"));
    assertEquals("b", assertReply(200, "active", putHints("b", true)).get("owner").asText());
    assertReply(200, "no-hints", endpoint.deleteHints("b"));
    putHints("a", false);
    assertReply(200, "no-hints", endpoint.deleteHints(null));
  }

  @Test
  void clearsHintsOnMalformedBody() throws IOException {
    putHints("a", false);
    JsonNode status = assertReply(400, "no-hints", endpoint.putHints(new ByteArrayInputStream(encodeJson("[]")), false));
    assertEquals("malformed hints: hints must be a JSON object", status.get("cause").asText());
    assertNull(plugin.getHints());
  }

  @Test
  void stopsReadingAtTheSizeLimit() throws IOException {
    putHints("a", false);
    ByteArrayInputStream body = new ByteArrayInputStream(new byte[3 * Hints.MAX_BYTES]);
    assertReply(413, "no-hints", endpoint.putHints(body, false));
    assertTrue(body.available() > Hints.MAX_BYTES);
  }

  @Test
  void disablesAfterRepeatedErrors() throws IOException {
    putHints("a", false);
    recordErrors(CircuitBreaker.ERROR_LIMIT - 1);
    assertNotNull(plugin.getHints());
    recordErrors(1);
    assertNull(plugin.getHints());
    nowNanos += 2 * CircuitBreaker.WINDOW_NANOS;
    JsonNode status = assertReply(200, "disabled", putHints("a", false));
    assertNull(plugin.getHints());
    assertEquals(CircuitBreaker.ERROR_LIMIT, status.get("errors").asInt());
    assertTrue(status.get("cause").asText().contains("IllegalStateException: injected"));
  }

  @Test
  void toleratesInfrequentErrors() throws IOException {
    for (int window = 0; window < 3; window++) {
      recordErrors(CircuitBreaker.ERROR_LIMIT - 1);
      nowNanos += CircuitBreaker.WINDOW_NANOS;
    }
    assertEquals(3 * (CircuitBreaker.ERROR_LIMIT - 1), assertReply(200, "active", putHints("a", false)).get("errors").asInt());
  }

  @Test
  void disablesEvenIfTheErrorCannotBeFormatted() {
    for (int i = 0; i < CircuitBreaker.ERROR_LIMIT; i++) {
      plugin.recordError(new UnformattableError());
    }
    assertTrue(plugin.isDisabled());
  }

  @Test
  void reportsDecisionsAndMisconfiguration() throws IOException {
    plugin.getDecisionCounter("accepted").add(2);
    plugin.getDecisionCounter("accepted").increment();
    misconfiguration = "wrong scheduler";
    JsonNode status = assertReply(200, "misconfigured", putHints("a", false));
    assertEquals("{\"accepted\":3}", status.get("decisions").toString());
    assertEquals(misconfiguration, status.get("cause").asText());
  }

  private Response putHints(String owner, boolean force) throws IOException {
    return endpoint.putHints(new ByteArrayInputStream(encodeJson(formatHints(owner, TTL_MILLIS, ""))), force);
  }

  private void recordErrors(int count) {
    for (int i = 0; i < count; i++) {
      plugin.recordError(new IllegalStateException("injected"));
    }
  }

  private static JsonNode assertReply(int expectedCode, String expectedState, Response response) throws IOException {
    JsonNode status = new ObjectMapper().readTree((byte[]) response.getEntity());
    assertEquals(expectedCode, response.getStatus(), status.toString());
    assertEquals(expectedState, status.get("state").asText());
    return status;
  }

  private static final class UnformattableError extends Error {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new IllegalStateException("injected");
    }
  }
}
