package fairlead.yarn.placement;

/** Measures the time since the first of a series of refusals. A race between two threads moves the start by microseconds. */
final class Stopwatch {
  private static final long STOPPED = Long.MIN_VALUE;

  private volatile long startNanos = STOPPED;

  void startAt(long nowNanos) {
    if (startNanos == STOPPED) {
      startNanos = nowNanos;
    }
  }

  void reset() {
    startNanos = STOPPED;
  }

  double countHeartbeats(long nowNanos, long heartbeatNanos) {
    long start = startNanos;
    return start == STOPPED ? 0 : (double) (nowNanos - start) / heartbeatNanos;
  }
}
