using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Workload;

// Many threads in deep stacks that keep changing: the input for benchmarks.
public static class Varied
{
    private delegate long Step(ref ulong state, int depth);

    // A generic method is compiled anew for each value type, which gives many distinct functions.
    private struct Layer<T>;

    private static readonly List<Step> Steps = [];

    private static int restMilliseconds;

    // A thread rests that long at the end of most stacks, as if it waited for a reply.
    public static void Run(double seconds, int threads, int rest)
    {
        restMilliseconds = rest;
        AddSteps<int>(12);
        AddSteps<long>(12);
        var clock = Stopwatch.StartNew();
        var workers = Enumerable.Range(1, threads).Select(number => new Thread(() =>
        {
            ulong state = (ulong)number;
            while (clock.Elapsed.TotalSeconds < seconds) Next(ref state, 12 + (int)(state >> 59));
        })).ToList();
        workers.ForEach(worker => worker.Start());
        workers.ForEach(worker => worker.Join());
    }

    private static void AddSteps<T>(int layers)
    {
        Steps.AddRange([Stage<T>.Parse, Stage<T>.Plan, Stage<T>.Execute, Stage<T>.Render]);
        if (layers > 1) AddSteps<Layer<T>>(layers - 1);
    }

    // Most calls take a usual path and a few branch off, as in a real service.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static long Next(ref ulong state, int depth)
    {
        state = (state * 6364136223846793005) + 1442695040888963407;
        if (depth == 0) return Finish(state);
        int branch = (state >> 32) % 16 == 0 ? 1 + (int)(state >> 62) : 0;
        return Steps[((depth * 7) + (branch * 13)) % Steps.Count](ref state, depth - 1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Finish(ulong state)
    {
        if ((state >> 40) % 4 != 0) Thread.Sleep(restMilliseconds);
        return Split.Mix(5_000);
    }

    private static class Stage<T>
    {
        public static long Parse(ref ulong state, int depth) => Next(ref state, depth) + 1;
        public static long Plan(ref ulong state, int depth) => Next(ref state, depth) + 2;
        public static long Execute(ref ulong state, int depth) => Next(ref state, depth) + 3;
        public static long Render(ref ulong state, int depth) => Next(ref state, depth) + 4;
    }
}
