package fairlead.yarn.placement;

import fairlead.yarn.Plugin;
import java.util.concurrent.atomic.LongAdder;

/** An answer about one node, with its reason. The rule gives the first six, and the others bypass it. */
enum Decision {
  ACCEPT("accepted"),
  RESERVE("accepted-reservation"),
  TIMEOUT("accepted-timeout"),
  NO_RESERVATION("refused-reservation"),
  BETTER_NODE("refused-better-node"),
  BETTER_REQUEST("refused-better-request"),

  EARLIER_PRIORITY("refused-earlier-priority"),
  UNHINTED("accepted-unhinted"),
  RATE_LIMITED("accepted-rate-limited"),
  APPLICATION_MASTER("accepted-application-master"),
  LOCALITY("accepted-locality"),
  AT_MAXIMUM("accepted-at-maximum"),
  PREEMPTION("accepted-preemption");

  final String reason;
  final boolean accepts;
  final LongAdder counter;

  Decision(String reason) {
    this.reason = reason;
    accepts = reason.startsWith("accepted");
    counter = Plugin.INSTANCE.getDecisionCounter(reason);
  }
}
