using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload;

// Sixty, Thirty and Ten take those shares of the time, in their own bodies.
public static class Split
{
    private const int Unit = 200_000;
    // Reading the clock is a safe point. On a busy machine the sampler's interrupts come late, and samples gather there.
    private const int RoundsBetweenClockReads = 50;
    private static long sink;

    public static void Run(double seconds, int extraInTen)
    {
        var clock = Stopwatch.StartNew();
        while (clock.Elapsed.TotalSeconds < seconds)
        {
            for (int round = 0; round < RoundsBetweenClockReads; round++)
            {
                Sixty(6 * Unit);
                Thirty(3 * Unit);
                Ten((1 + extraInTen) * Unit);
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void Sixty(int steps) => sink += Mix(steps);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void Thirty(int steps) => sink += Mix(steps);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static void Ten(int steps) => sink += Mix(steps);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static long Mix(int steps)
    {
        long value = 1;
        for (int step = 0; step < steps; step++)
        {
            value = (value * 6364136223846793005) ^ (value >> 29) ^ step;
        }
        return value;
    }
}
