// One reason for being slow each, for `report` to find.
using System.Diagnostics;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Workload;

public static class Causes
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static readonly object Ledger = new();
    static volatile bool done;
    static long sink;

    public static void Run(string cause, double seconds)
    {
        Stopwatch clock = Stopwatch.StartNew();
        new Thread(() => Beat(clock, seconds)) { IsBackground = true }.Start();
        switch (cause)
        {
            case "gc": Collect(); break;
            case "jit": while (!done) Compile(); break;
            case "lock": Together(Post, Peek, Peek); break;
            case "exceptions": while (!done) Import().Wait(); break;
            case "starvation": Starve(); break;
            case "blocked": while (!done) Fetch(); break;
            case "spinning": Together(Poll); break;
            case "native": Together(Nap, Compute); break;
            default: Together(Compute, Compute); break;
        }
        Console.WriteLine($"{GC.CollectionCount(0)} {(long)GC.GetTotalPauseDuration().TotalNanoseconds}");
    }

    // Every run has this thread, whose sleep holds nothing up.
    static void Beat(Stopwatch clock, double seconds)
    {
        while (clock.Elapsed.TotalSeconds < seconds) Thread.Sleep(50);
        done = true;
    }

    static void Together(params Action[] steps)
    {
        List<Thread> threads = [.. steps.Select(step => new Thread(() => { while (!done) step(); }))];
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    [MethodImpl(Apart)]
    static void Compute()
    {
        long state = sink;
        for (int turn = 0; turn < 1_000_000; turn++) state = state * 31 + (state >> 9) + 1;
        sink = state;
    }

    sealed record Link(object? Next);

    static void Collect()
    {
        // Without background collections, each full one stops the program until it has visited all that is alive.
        System.Runtime.GCSettings.LatencyMode = System.Runtime.GCLatencyMode.Batch;
        object? live = null;
        for (int count = 0; count < 3_000_000; count++) live = new Link(live);
        while (!done) sink += Buffer().Length;
        GC.KeepAlive(live);
    }

    [MethodImpl(Apart)]
    static byte[] Buffer() => new byte[2_000_000];

    [MethodImpl(Apart)]
    static void Compile()
    {
        var rule = new DynamicMethod("Rule", typeof(long), [typeof(long)]);
        ILGenerator code = rule.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        for (int term = 0; term < 200; term++)
        {
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(term % 2 == 0 ? OpCodes.Mul : OpCodes.Xor);
        }
        code.Emit(OpCodes.Ret);
        sink += rule.CreateDelegate<Func<long, long>>()(sink);
    }

    [MethodImpl(Apart)]
    static void Post()
    {
        lock (Ledger) Flush();
        Thread.Sleep(1);
    }

    [MethodImpl(Apart | MethodImplOptions.NoOptimization)]
    static void Flush() => Thread.Sleep(30);

    [MethodImpl(Apart)]
    static void Peek()
    {
        lock (Ledger) sink++;
        Thread.Sleep(1);
    }

    static async Task Import()
    {
        try
        {
            await Parse("none");
        }
        catch (FormatException)
        {
            sink++;
        }
    }

    static async Task<int> Parse(string text)
    {
        await Task.CompletedTask;
        return int.Parse(text);
    }

    static void Starve()
    {
        while (!done) Task.WaitAll([.. Enumerable.Range(0, Environment.ProcessorCount + 30).Select(_ => Task.Run(Legacy))]);
    }

    [MethodImpl(Apart | MethodImplOptions.NoOptimization)]
    static void Legacy() => Task.Delay(300).Wait();

    [MethodImpl(Apart | MethodImplOptions.NoOptimization)]
    static void Fetch()
    {
        Compute();
        Thread.Sleep(40);
    }

    [MethodImpl(Apart | MethodImplOptions.NoOptimization)]
    static void Poll() => Thread.SpinWait(1000);

    [MethodImpl(Apart)]
    static void Nap() => sink += usleep(200_000);

    [DllImport("libc")]
    static extern int usleep(uint microseconds);
}
