package fairlead.yarn.placement;

import java.util.List;

/**
 * The placement rule for one partition: a pure function with no Hadoop type. The Go package internal/bestfit is the same rule, and
 * describes it. Both are tested against decision-cases.json.
 */
final class Rule {
  private static final double LATER_WAIT_FACTOR = 10;
  private static final double SHARE_OFFSET = 0.1;
  private static final double MAX_SHARE_ERROR = 0.3;

  /** An application's first pending request. */
  static final class Request {
    double[] size;
    int pending;
    int reserved;
    double wait;
    double relativeShare;
    double bias;
    int position;
    boolean first;
  }

  /** The node on offer. */
  static final class Node {
    double[] available;
    double[] total;
    double wait;
  }

  /** Bounded samples of the partition, which the rule asks for only when it needs them. */
  interface Alternatives {
    /** Returns pending requests that no limit holds back. */
    List<Request> getRequests();

    /** Returns what is available on nodes that have no reservation. */
    List<double[]> getAvailableResources();
  }

  final Parameters parameters;
  final double[] total;
  final boolean backlogged;
  private final List<double[]> shapes;
  private final double[] prices;

  Rule(Parameters parameters, double[] total, List<double[]> shapes, double[] prices, boolean backlogged) {
    this.parameters = parameters;
    this.total = total;
    this.shapes = shapes;
    this.prices = prices;
    this.backlogged = backlogged;
  }

  Decision decide(Request request, Node node, Alternatives alternatives) {
    if (request.first ? request.wait > parameters.maxWait : request.reserved == 0 && request.wait > LATER_WAIT_FACTOR * parameters.maxWait) {
      return Decision.TIMEOUT;
    }
    if (!Vectors.fitsIn(request.size, node.available)) {
      return computeReservationCost(request, node) < 0 ? Decision.RESERVE : Decision.NO_RESERVATION;
    }
    if (request.wait <= parameters.nodeWait && hasBetterNodes(request, node, alternatives)) {
      return Decision.BETTER_NODE;
    }
    if (node.wait > parameters.requestWait) {
      return Decision.TIMEOUT;
    }
    return hasBetterRequest(request, node, alternatives.getRequests()) ? Decision.BETTER_REQUEST : Decision.ACCEPT;
  }

  double updateBias(double bias, double relativeShare, double turnovers) {
    return clamp(bias + parameters.biasGain * clamp(relativeShare - 1, MAX_SHARE_ERROR) * turnovers, parameters.maxBias);
  }

  private static double clamp(double value, double bound) {
    return Math.max(-bound, Math.min(bound, value));
  }

  private boolean hasBetterNodes(Request request, Node node, Alternatives alternatives) {
    double maxAngle = computeAngle(request.size, node.available) - parameters.nodeMargin;
    if (maxAngle <= 0) {
      return false;
    }
    double containerCount = 0;
    for (double[] available : alternatives.getAvailableResources()) {
      if (Vectors.fitsIn(request.size, available) && computeAngle(request.size, available) < maxAngle) {
        containerCount += Math.floor(Vectors.getFractionIn(request.size, available));
      }
    }
    return containerCount >= request.pending;
  }

  private boolean hasBetterRequest(Request request, Node node, List<Request> others) {
    double maxCost = computeCost(request, node) - parameters.requestMargin;
    double maxReservationCost = Math.min(0, computeQueueCost(request));
    for (Request other : others) {
      boolean fits = Vectors.fitsIn(other.size, node.available);
      if (fits ? computeCost(other, node) < maxCost : computeReservationCost(other, node) < maxReservationCost) {
        return true;
      }
    }
    return false;
  }

  private double computeCost(Request request, Node node) {
    return computeAngle(request.size, node.available) + computeQueueCost(request) + parameters.orderWeight * Math.log1p(request.position)
        - parameters.sizeWeight * Math.log(Vectors.getDominantShare(request.size, total));
  }

  private double computeQueueCost(Request request) {
    double distance = Math.log((request.relativeShare + SHARE_OFFSET) / (1 + SHARE_OFFSET));
    return backlogged ? parameters.backlogShareWeight * distance + request.bias : parameters.shareWeight * distance;
  }

  private double computeReservationCost(Request request, Node node) {
    if (!request.first || request.reserved >= request.pending || !Vectors.fitsIn(request.size, node.total)) {
      return Double.POSITIVE_INFINITY;
    }
    double angle = computeAngle(request.size, node.total);
    double bestAngle = angle;
    for (double[] shape : shapes) {
      if (Vectors.fitsIn(request.size, shape)) {
        bestAngle = Math.min(bestAngle, computeAngle(request.size, shape));
      }
    }
    double shortfall = 1 - Vectors.getFractionIn(request.size, node.available);
    return parameters.reserveCost + computeQueueCost(request) + parameters.shortfallWeight * shortfall + angle - bestAngle
        - request.wait / parameters.maxWait;
  }

  private double computeAngle(double[] a, double[] b) {
    double product = 0;
    double squareA = 0;
    double squareB = 0;
    for (int i = 0; i < total.length; i++) {
      if (total[i] > 0) {
        double x = a[i] * prices[i] / total[i];
        double y = b[i] * prices[i] / total[i];
        product += x * y;
        squareA += x * x;
        squareB += y * y;
      }
    }
    return squareA == 0 || squareB == 0 ? 0 : Math.acos(Math.min(1, product / Math.sqrt(squareA * squareB)));
  }
}
