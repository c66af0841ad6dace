package fairlead.yarn;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** The state that the REST resource and the allocators share. Hadoop constructs both by reflection, so they use {@link #INSTANCE}. */
public final class Plugin {
  /** The ResourceManager sets its cluster timestamp each time it becomes active, so hints end with the term that received them. */
  public static final Plugin INSTANCE = new Plugin(System::nanoTime, ResourceManager::getClusterTimeStamp);

  private final HintsHolder holder;
  private final CircuitBreaker breaker;
  private final Map<String, LongAdder> decisionCounters = new ConcurrentHashMap<>();

  Plugin(LongSupplier nanoClock, LongSupplier activeTerm) {
    holder = new HintsHolder(nanoClock, activeTerm);
    breaker = new CircuitBreaker(nanoClock);
  }

  /** Returns the hints in force, or null if they are absent or expired or the plug-in is disabled. It takes no lock. */
  public Hints getHints() {
    return isDisabled() ? null : holder.getHints();
  }

  public boolean isDisabled() {
    return breaker.getOpenCause() != null;
  }

  /** Returns the counter that the status reports under reason. Callers keep it, so that a decision costs no lookup. */
  public LongAdder getDecisionCounter(String reason) {
    return decisionCounters.computeIfAbsent(reason, unused -> new LongAdder());
  }

  /** Counts a caught exception. Repeated ones disable the plug-in until the ResourceManager restarts. It never throws. */
  public void recordError(Throwable error) {
    try {
      breaker.recordError(error);
    } catch (Throwable ignored) {
      // Formatting or logging the error failed, as it may without free heap. The caller is a scheduler thread.
    }
  }

  HintsHolder getHolder() {
    return holder;
  }

  CircuitBreaker getBreaker() {
    return breaker;
  }

  Map<String, Long> getDecisionCounts() {
    Map<String, Long> counts = new TreeMap<>();
    decisionCounters.forEach((reason, counter) -> counts.put(reason, counter.sum()));
    return counts;
  }
}
