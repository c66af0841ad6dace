package fairlead.yarn.placement;

import java.util.Map;

/** The weights, margins and timeouts of the placement rule. The Go type hints.Parameters describes each. */
public final class Parameters {
  private static final double MAX_VALUE = 10_000;

  final double shareWeight;
  final double backlogShareWeight;
  final double sizeWeight;
  final double orderWeight;
  final double biasGain;
  final double maxBias;
  final double requestMargin;
  final double requestWait;
  final double nodeMargin;
  final double nodeWait;
  final double reserveCost;
  final double shortfallWeight;
  final double maxWait;
  final double maxDeferral;
  final double idleShare;
  final double idleWait;

  private Parameters(Map<String, Double> values) {
    shareWeight = getValue(values, "share_weight");
    backlogShareWeight = getValue(values, "backlog_share_weight");
    sizeWeight = getValue(values, "size_weight");
    orderWeight = getValue(values, "order_weight");
    biasGain = getValue(values, "bias_gain");
    maxBias = getValue(values, "max_bias");
    requestMargin = getValue(values, "request_margin");
    requestWait = getValue(values, "request_wait");
    nodeMargin = getValue(values, "node_margin");
    nodeWait = getValue(values, "node_wait");
    reserveCost = getValue(values, "reserve_cost");
    shortfallWeight = getValue(values, "shortfall_weight");
    maxWait = getValue(values, "max_wait");
    maxDeferral = getValue(values, "max_deferral");
    idleShare = getValue(values, "idle_share");
    idleWait = getValue(values, "idle_wait");
  }

  /**
   * Validates the "parameters" object of the hints, whose values are finite.
   *
   * @throws IllegalArgumentException if a value is missing or out of range
   */
  public static Parameters from(Map<String, Double> values) {
    return new Parameters(values);
  }

  private static double getValue(Map<String, Double> values, String name) {
    Double value = values.get(name);
    if (value == null || value < 0 || value > MAX_VALUE) {
      throw new IllegalArgumentException("parameters." + name + " is " + value + ", and must be from 0 to " + MAX_VALUE);
    }
    return value;
  }
}
