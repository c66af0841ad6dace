package fairlead.yarn.placement;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/** Arithmetic on arrays that have an amount of each resource that the scheduler's calculator counts. */
final class Vectors {
  private Vectors() {
  }

  /** Copies the first length resources, of which memory is the first. The scheduler updates a Resource in place. */
  static double[] copyOf(Resource resource, int length) {
    ResourceInformation[] values = resource.getResources();
    double[] amounts = new double[length];
    for (int i = 0; i < Math.min(length, values.length); i++) {
      amounts[i] = values[i].getValue();
    }
    return amounts;
  }

  /** Returns a + factor * b. */
  static double[] addMultiple(double[] a, double factor, double[] b) {
    double[] sum = new double[a.length];
    for (int i = 0; i < sum.length; i++) {
      sum[i] = a[i] + factor * b[i];
    }
    return sum;
  }

  static boolean fitsIn(double[] size, double[] available) {
    for (int i = 0; i < size.length; i++) {
      if (size[i] > 0 && size[i] > available[i]) {
        return false;
      }
    }
    return true;
  }

  /** Returns the largest multiple of size that fits in available. */
  static double getFractionIn(double[] size, double[] available) {
    double fraction = Double.POSITIVE_INFINITY;
    for (int i = 0; i < size.length; i++) {
      if (size[i] > 0) {
        fraction = Math.min(fraction, available[i] / size[i]);
      }
    }
    return Math.max(0, fraction);
  }

  static double getDominantShare(double[] amounts, double[] total) {
    double share = 0;
    for (int i = 0; i < total.length; i++) {
      if (total[i] > 0) {
        share = Math.max(share, amounts[i] / total[i]);
      }
    }
    return share;
  }
}
