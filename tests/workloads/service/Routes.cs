using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;

namespace Service;

// Each piece of work has a method of its own, so that a test can ask under which callers it was found.
static class Work
{
    const MethodImplOptions Visible = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    static object? kept;

    static void Spin(int milliseconds)
    {
        var watch = Stopwatch.StartNew();
        while (watch.ElapsedMilliseconds < milliseconds) Thread.SpinWait(1000);
    }

    [MethodImpl(Visible)] public static void AfterAwait() => Spin(30);
    [MethodImpl(Visible)] public static void InTask() => Spin(30);
    [MethodImpl(Visible)] public static void InBranch() => Spin(20);
    [MethodImpl(Visible)] public static void InProducer() => Spin(10);
    [MethodImpl(Visible)] public static void InConsumer() => Spin(10);
    [MethodImpl(Visible)] public static void AfterValueTask() => Spin(30);
    [MethodImpl(Visible)] public static void InTimer() => Spin(30);
    [MethodImpl(Visible)] public static void Forgotten() => Spin(30);
    [MethodImpl(Visible)] public static void InLoop() => Spin(2);
    [MethodImpl(Visible)] public static void Allocate() => kept = new byte[1_000_000];
    [MethodImpl(Visible)] public static void Throw() => throw new FormatException();
}

[EventSource(Name = "Service-Log")]
sealed class Log : EventSource
{
    public static readonly Log Instance = new();

    public void QueryStart(string table) => WriteEvent(1, table);
    public void QueryStop() => WriteEvent(2);
    public void CacheMiss(string key, int size) => WriteEvent(3, key, size);
}

static class Routes
{
    public static async Task Order(int id)
    {
        Log.Instance.CacheMiss("order", id);
        await LoadAsync();
    }

    static async Task LoadAsync()
    {
        Log.Instance.QueryStart("orders");
        await Task.Delay(100);
        Log.Instance.QueryStop();
        Work.AfterAwait();
    }

    public static async Task Run() => await Task.Run(Work.InTask);

    public static async Task All() => await Task.WhenAll(QuickAsync(), SlowAsync());

    static async Task QuickAsync() => await Task.Delay(100);

    static async Task SlowAsync()
    {
        await Task.Delay(200);
        Work.InBranch();
    }

    public static async Task Stream()
    {
        await foreach (var _ in RowsAsync()) Work.InConsumer();
    }

    static async IAsyncEnumerable<int> RowsAsync()
    {
        for (var row = 0; row < 3; row++)
        {
            await Task.Delay(40);
            Work.InProducer();
            yield return row;
        }
    }

    public static async Task Value() => await TickAsync();

    static async ValueTask TickAsync()
    {
        using var timer = new PeriodicTimer(TimeSpan.FromMilliseconds(100));
        await timer.WaitForNextTickAsync();
        Work.AfterValueTask();
    }

    public static async Task Timer()
    {
        var fired = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        using var timer = new Timer(_ => { Work.InTimer(); fired.SetResult(); }, null, 50, Timeout.Infinite);
        await fired.Task;
    }

    public static async Task Forget()
    {
        _ = AuditAsync();
        await Task.Delay(50);
    }

    static async Task AuditAsync()
    {
        await Task.Delay(80);
        Work.Forgotten();
    }

    public static async Task Loop()
    {
        for (var turn = 0; turn < 20; turn++)
        {
            await Task.Yield();
            Work.InLoop();
        }
        var done = new TaskCompletionSource();
        _ = RepeatAsync(20, done);
        await done.Task;
    }

    // Each turn starts the next and ends, so nothing awaits it.
    static async Task RepeatAsync(int turns, TaskCompletionSource done)
    {
        await Task.Delay(1);
        Work.InLoop();
        if (turns == 0) done.SetResult();
        else _ = RepeatAsync(turns - 1, done);
    }

    public static void Block() => QuickAsync().Wait();

    public static async Task Fail()
    {
        try
        {
            await ParseAsync();
        }
        catch (FormatException)
        {
        }
    }

    static async Task ParseAsync()
    {
        await Task.Delay(1);
        Work.Allocate();
        Work.Throw();
    }

    public static async Task Call(HttpClient client) => await client.GetStringAsync("/downstream?token=secret");
}

static class Batch
{
    public static async Task<long> RunAsync()
    {
        // A task's latency begins at its first await.
        await Task.Delay(1);
        var watch = Stopwatch.StartNew();
        await Routes.All();
        await Routes.Order(1);
        await Routes.Stream();
        await Routes.Run();
        await Routes.Value();
        return watch.ElapsedMilliseconds;
    }
}
