package fairlead.yarn;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the exceptions that the plug-in caught, and opens permanently after ERROR_LIMIT of them in one window. */
final class CircuitBreaker {
  static final int ERROR_LIMIT = 10;
  static final long WINDOW_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final String OPEN_CAUSE = ERROR_LIMIT + " exceptions within a minute";
  private static final Logger LOG = LoggerFactory.getLogger(CircuitBreaker.class);

  private final LongSupplier nanoClock;
  private long errorCount;
  private long windowStartNanos;
  private int windowErrorCount;
  private volatile String openCause;

  CircuitBreaker(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** Logs only the first error of a window, and the one that opens the breaker. */
  synchronized void recordError(Throwable error) {
    errorCount++;
    if (openCause != null) {
      return;
    }
    long now = nanoClock.getAsLong();
    if (windowErrorCount == 0 || now - windowStartNanos >= WINDOW_NANOS) {
      windowStartNanos = now;
      windowErrorCount = 0;
    }
    windowErrorCount++;
    if (windowErrorCount == ERROR_LIMIT) {
      // The first assignment opens the breaker even if formatting the error throws.
      openCause = OPEN_CAUSE;
      openCause = OPEN_CAUSE + ", the last of them " + error;
      LOG.error("The fairlead plug-in is disabled until the ResourceManager restarts, and accepts every node", error);
    } else if (windowErrorCount == 1) {
      LOG.warn("The fairlead plug-in caught an exception, and left the decision to the scheduler", error);
    }
  }

  synchronized long getErrorCount() {
    return errorCount;
  }

  /** Returns why the breaker opened, or null while it is closed. */
  String getOpenCause() {
    return openCause;
  }
}
