package fairlead.yarn;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;

/** What the REST resource does once the caller is authorized. Every reply is a status, whose cause explains a refusal. */
final class HintsEndpoint {
  private static final int MAX_CAUSE_LENGTH = 1024;

  private final Plugin plugin;
  private final Supplier<String> misconfiguration;

  /** The supplier returns why the scheduler will not call the allocator, or null if it will. */
  HintsEndpoint(Plugin plugin, Supplier<String> misconfiguration) {
    this.plugin = plugin;
    this.misconfiguration = misconfiguration;
  }

  Response getStatus() {
    return buildResponse(HttpURLConnection.HTTP_OK, null);
  }

  /** Invalid hints also clear those in force, which no longer express their writer's policy. */
  Response putHints(InputStream body, boolean force) throws IOException {
    byte[] json = readUpToLimit(body);
    if (json.length > Hints.MAX_BYTES) {
      plugin.getHolder().clearHints();
      return buildResponse(HttpURLConnection.HTTP_ENTITY_TOO_LARGE, "the hints exceed " + Hints.MAX_BYTES + " bytes");
    }
    Hints hints;
    try {
      hints = Hints.parse(json);
    } catch (IllegalArgumentException e) {
      plugin.getHolder().clearHints();
      return buildResponse(HttpURLConnection.HTTP_BAD_REQUEST, "malformed hints: " + e.getMessage());
    }
    return plugin.getHolder().putHints(hints, force) ? getStatus() : buildConflictResponse();
  }

  /** Clears any owner's hints if owner is null. */
  Response deleteHints(String owner) {
    if (owner != null) {
      return plugin.getHolder().clearHintsOf(owner) ? getStatus() : buildConflictResponse();
    }
    plugin.getHolder().clearHints();
    return getStatus();
  }

  private Response buildConflictResponse() {
    return buildResponse(HttpURLConnection.HTTP_CONFLICT, "another owner's hints are in force");
  }

  /** A refusal that is not null replaces the cause of the plug-in's state. */
  Response buildResponse(int statusCode, String refusal) {
    ObjectNode status = JsonNodeFactory.instance.objectNode();
    status.put("version", Hints.VERSION);
    String build = Plugin.class.getPackage().getImplementationVersion();
    if (build != null) {
      status.put("build", build);
    }

    HintsHolder.Lease lease = plugin.getHolder().getLease();
    long remainingNanos = lease == null ? 0 : lease.getRemainingNanos();
    String cause = misconfiguration.get();
    if (cause != null) {
      status.put("state", "misconfigured");
    } else if (plugin.isDisabled()) {
      status.put("state", "disabled");
      cause = plugin.getBreaker().getOpenCause();
    } else if (lease == null) {
      status.put("state", "no-hints");
    } else {
      status.put("state", remainingNanos > 0 ? "active" : "expired");
    }
    if (refusal != null) {
      cause = refusal;
    }
    if (cause != null) {
      status.put("cause", cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH)));
    }
    if (remainingNanos > 0) {
      status.put("owner", lease.getOwner());
      status.put("expires_in_ms", Math.max(1, TimeUnit.NANOSECONDS.toMillis(remainingNanos)));
    }
    ObjectNode decisions = status.putObject("decisions");
    plugin.getDecisionCounts().forEach(decisions::put);
    status.put("errors", plugin.getBreaker().getErrorCount());
    return Response.status(statusCode).type(MediaType.APPLICATION_JSON).entity(status.toString().getBytes(StandardCharsets.UTF_8)).build();
  }

  /** Stops at the first buffer that passes the limit, whatever length the request declares. */
  private static byte[] readUpToLimit(InputStream body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    while (bytes.size() <= Hints.MAX_BYTES) {
      int byteCount = body.read(buffer);
      if (byteCount < 0) {
        break;
      }
      bytes.write(buffer, 0, byteCount);
    }
    return bytes.toByteArray();
  }
}
