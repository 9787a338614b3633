using System.Runtime.CompilerServices;

namespace Workload;

// 600 MB in MakeArrays and 300 MB in MakeNodes; 80 and 20 exceptions; five waits for a lock.
public static class Allocations
{
    private sealed record Node(long Key, long Value, long Extra);

    private static object? kept;

    public static void Run()
    {
        MakeArrays();
        MakeNodes();
        for (int round = 0; round < 100; round++)
        {
            try
            {
                if (round % 5 == 0) FailRarely(); else FailOften();
            }
            catch (Exception error) when (error is FormatException or TimeoutException)
            {
                kept = error;
            }
        }
        for (int round = 0; round < 5; round++) Contend();
        GC.KeepAlive(kept);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void MakeArrays()
    {
        for (int made = 0; made < 600_000; made++) kept = new byte[1000 - 24];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void MakeNodes()
    {
        for (int made = 0; made < 300_000_000 / 40; made++) kept = new Node(made, made, made);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void FailOften() => throw new FormatException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void FailRarely() => throw new TimeoutException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Contend()
    {
        object gate = new();
        using var held = new ManualResetEventSlim();
        var holder = new Thread(() => { lock (gate) { held.Set(); Thread.Sleep(40); } });
        holder.Start();
        held.Wait();
        lock (gate) { kept = gate; }
    }
}
