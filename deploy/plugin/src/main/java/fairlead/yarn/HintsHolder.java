package fairlead.yarn;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Holds the latest hints until they expire or the ResourceManager's active term ends. Reads take no lock. */
final class HintsHolder {
  private final LongSupplier nanoClock;
  private final LongSupplier activeTerm;
  private volatile Lease lease;

  /** The value of activeTerm must change whenever the ResourceManager becomes active. */
  HintsHolder(LongSupplier nanoClock, LongSupplier activeTerm) {
    this.nanoClock = nanoClock;
    this.activeTerm = activeTerm;
  }

  /** Returns the lease of the current term, which may have expired, or null. */
  Lease getLease() {
    Lease current = lease;
    return current != null && current.term == activeTerm.getAsLong() ? current : null;
  }

  /** Returns the unexpired hints, or null. */
  Hints getHints() {
    Lease current = getLease();
    return current != null && current.getRemainingNanos() > 0 ? current.hints : null;
  }

  /** Stores hints, unless force is false and another owner's are in force. Returns whether it stored them. */
  synchronized boolean putHints(Hints hints, boolean force) {
    if (!force && hasOtherOwner(hints.getOwner())) {
      return false;
    }
    lease = new Lease(hints);
    return true;
  }

  synchronized void clearHints() {
    lease = null;
  }

  /** Clears the hints, unless another owner's are in force. Returns whether it cleared them. */
  synchronized boolean clearHintsOf(String owner) {
    if (hasOtherOwner(owner)) {
      return false;
    }
    lease = null;
    return true;
  }

  private boolean hasOtherOwner(String owner) {
    Hints current = getHints();
    return current != null && !current.getOwner().equals(owner);
  }

  /** Hints with their deadline and term. */
  final class Lease {
    private final Hints hints;
    private final long deadlineNanos;
    private final long term = activeTerm.getAsLong();

    private Lease(Hints hints) {
      this.hints = hints;
      this.deadlineNanos = nanoClock.getAsLong() + TimeUnit.MILLISECONDS.toNanos(hints.getTtlMillis());
    }

    String getOwner() {
      return hints.getOwner();
    }

    long getRemainingNanos() {
      return deadlineNanos - nanoClock.getAsLong();
    }
  }
}
