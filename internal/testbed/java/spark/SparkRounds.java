package fairlead.testbed;

import java.io.File;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import scala.Tuple2;

/**
 * A Spark application that repeats a two-stage count until a file exists. It fails on a wrong
 * count, and also if any task failed or was lost, which Spark itself would hide by a retry.
 *
 * <p>Arguments: tasks in a round, milliseconds for each, milliseconds between rounds, the file.
 */
public final class SparkRounds {
  private SparkRounds() {}

  public static void main(String[] args) throws InterruptedException {
    AtomicInteger failures = new AtomicInteger();
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      spark.sc().addSparkListener(new SparkListener() {
        @Override
        public void onTaskEnd(SparkListenerTaskEnd end) {
          if (!end.taskInfo().successful()) {
            failures.incrementAndGet();
          }
        }
      });
      File last = new File(args[3]);
      do {
        count(spark, Integer.parseInt(args[0]), Long.parseLong(args[1]));
        Thread.sleep(Long.parseLong(args[2]));
        if (failures.get() > 0) {
          throw new IllegalStateException(failures + " tasks failed");
        }
      } while (!last.exists());
    }
  }

  private static void count(JavaSparkContext spark, int tasks, long millis) {
    JavaPairRDD<Long, Integer> counts =
        spark
            .parallelize(Collections.nCopies(tasks, millis), tasks)
            .mapToPair(length -> {
              Thread.sleep(length);
              return new Tuple2<>(length, 1);
            })
            .reduceByKey(Integer::sum, 2);
    int counted = counts.collectAsMap().get(millis);
    if (counted != tasks) {
      throw new IllegalStateException("counted " + counted + " of " + tasks + " tasks");
    }
    // An executor that holds shuffle files is never given back.
    counts.rdd().cleanShuffleDependencies(true);
  }
}
