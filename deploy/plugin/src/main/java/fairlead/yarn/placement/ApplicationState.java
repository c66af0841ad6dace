package fairlead.yarn.placement;

/** What the plug-in remembers of an application while it has a request in a partition. It outlives the request's allocator. */
final class ApplicationState {
  final Stopwatch refusal = new Stopwatch();
  /** See the fields of the same names in the Go type bestfit.Request. */
  volatile boolean first;
  volatile int position;
  /** True if the scheduler has offered a node since the last survey. */
  volatile boolean offered;

  // Only the surveyor's thread uses these.
  /** The turnovers in which the hints' order put a later application first. */
  double deferral;
  long lastSurveyIndex;
}
