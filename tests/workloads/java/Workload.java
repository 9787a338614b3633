import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Does one known thing for a number of milliseconds: `java Workload.java split|garbage|locks|sleep|varied MILLIS`. */
public class Workload {
  static final Object monitor = new Object();
  static final ReentrantLock lock = new ReentrantLock();
  static volatile Object kept;
  static volatile long sink;
  static long deadline;

  static boolean hasTime() {
    return System.nanoTime() < deadline;
  }

  static void compute(int rounds) {
    long value = sink + 1;
    for (long round = 0; round < rounds; round++) value = value * 6364136223846793005L + (value >>> 7);
    sink = value;
  }

  static void heavy() {
    compute(3_000_000);
  }

  static void light() {
    compute(1_000_000);
  }

  static void makeGarbage() {
    List<byte[]> blocks = new ArrayList<>();
    for (int count = 0; count < 100_000; count++) blocks.add(new byte[64]);
    kept = blocks;
    System.gc();
  }

  static void pause() {
    try {
      Thread.sleep(40);
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }

  static void holdMonitor() {
    synchronized (monitor) {
      pause();
    }
  }

  static void holdLock() {
    lock.lock();
    try {
      pause();
    } finally {
      lock.unlock();
    }
  }

  /** Allocates under many different stacks, which the bits of `path` choose. */
  static void descend(long path, int depth) {
    if (depth == 0) kept = new byte[1024];
    else if ((path & 1) == 0) descend(path >>> 1, depth - 1);
    else turn(path >>> 1, depth - 1);
  }

  static void turn(long path, int depth) {
    descend(path, depth);
  }

  static void repeat(Runnable step) {
    while (hasTime()) step.run();
  }

  public static void main(String[] words) {
    deadline = System.nanoTime() + Long.parseLong(words[1]) * 1_000_000;
    switch (words[0]) {
      case "split" -> repeat(() -> { heavy(); light(); });
      case "garbage" -> repeat(Workload::makeGarbage);
      case "sleep" -> repeat(() -> { light(); pause(); });
      case "varied" -> repeat(() -> descend(sink++ * 2654435761L, 14));
      case "locks" -> {
        for (int pair = 0; pair < 2; pair++) {
          new Thread(() -> repeat(Workload::holdMonitor)).start();
          new Thread(() -> repeat(Workload::holdLock)).start();
        }
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
  }
}
