using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload;

// The test finds the lines that matter by the comments at their ends. Each part runs by the clock, so that its share
// of the wall time is the same on a busy machine.
public static class Lines
{
    private static long sink;
    private static object? kept;

    public static void Run(double seconds)
    {
        double part = seconds / 6;
        TwoCalls(part); // shares an entry of the map with the line above
        AfterAwait(part).Wait();
        Action lambda = () =>
        {
            Burn(part); // lambda
        };
        lambda();
        for (int round = 0; round < 200; round++) Allocate();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TwoCalls(double part)
    {
        Burn(3 * part); // three parts
        Burn(part); // one part
        sink++;
    }

    private static async Task AfterAwait(double part)
    {
        await Task.Yield();
        Burn(part); // after await
        sink++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Allocate()
    {
        sink++;
        kept = new byte[200_000]; // allocation
        sink++;
    }

    private static void Burn(double seconds)
    {
        var clock = Stopwatch.StartNew();
        while (clock.Elapsed.TotalSeconds < seconds) Churn();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Churn()
    {
        long value = 1;
        for (int step = 0; step < 200_000; step++) // loop
        {
            value = Mix(value) ^ step; // loop
        }
        sink += value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static long Mix(long value) => (value * 6364136223846793005) ^ (value >> 29);
}
