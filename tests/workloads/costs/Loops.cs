using System.Runtime.CompilerServices;

namespace Costs;

// The worst case for each kind of event.
public static class Loops
{
    private static byte[]? last;

    // In kilobytes, as objects of 64 bytes.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Allocate(int count)
    {
        for (long n = 0; n < count * 16L; n++) Volatile.Write(ref last, new byte[40]);
    }

    public static Task QueueAsync(int count)
    {
        var done = new TaskCompletionSource();
        void Next(object? state)
        {
            if (--count == 0) done.SetResult();
            else ThreadPool.QueueUserWorkItem(Next);
        }
        ThreadPool.QueueUserWorkItem(Next);
        return done.Task;
    }

    // Two threads wake each other.
    public static void Wait(int count)
    {
        using AutoResetEvent ping = new(false), pong = new(false);
        var other = new Thread(() =>
        {
            for (int n = 0; n < count / 2; n++)
            {
                ping.WaitOne();
                pong.Set();
            }
        });
        other.Start();
        for (int n = 0; n < count / 2; n++)
        {
            ping.Set();
            pong.WaitOne();
        }
        other.Join();
    }

    // The holder sleeps, so spinning never gets the lock and each turn is a real wait.
    public static void Contend(int count)
    {
        object gate = new();
        using SemaphoreSlim held = new(0), passed = new(0);
        var holder = new Thread(() =>
        {
            for (int n = 0; n < count; n++)
            {
                lock (gate)
                {
                    held.Release();
                    Thread.Sleep(1);
                }
                passed.Wait();
            }
        });
        holder.Start();
        for (int n = 0; n < count; n++)
        {
            held.Wait();
            lock (gate) passed.Release();
        }
        holder.Join();
    }

    public static void Throw(int count)
    {
        for (int n = 0; n < count; n++)
        {
            try
            {
                Fail();
            }
            catch (FormatException)
            {
            }
        }
    }

    public static async Task AwaitAsync(int count)
    {
        for (int n = 0; n < count; n++) await Task.Yield();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Fail() => throw new FormatException();
}
