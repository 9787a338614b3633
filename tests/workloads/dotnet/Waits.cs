using System.Collections.Concurrent;
using System.Net;
using System.Net.Sockets;

namespace Workload;

// One thread computes for the whole time, and every other is parked in a different kind of wait.
public static class Waits
{
    public static void Run(double seconds)
    {
        object monitor = new();
        var modern = new Lock();
        using var readerWriter = new ReaderWriterLockSlim();
        using var mutex = new Mutex(initiallyOwned: true);
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var client = new TcpClient();
        client.Connect((IPEndPoint)listener.LocalEndpoint);
        using TcpClient accepted = listener.AcceptTcpClient();
        Monitor.Enter(monitor);
        modern.Enter();
        readerWriter.EnterWriteLock();
        Thread main = Thread.CurrentThread;
        Action[] waits =
        [
            () => Thread.Sleep(Timeout.Infinite),
            () => main.Join(),
            () => Monitor.Enter(monitor),
            () => { object own = new(); lock (own) Monitor.Wait(own); },
            () => modern.Enter(),
            () => readerWriter.EnterReadLock(),
            () => mutex.WaitOne(),
            () => new ManualResetEventSlim().Wait(),
            () => new SemaphoreSlim(0).Wait(),
            () => WaitHandle.WaitAny([new AutoResetEvent(false), new AutoResetEvent(false)]),
            () => new BlockingCollection<int>().Take(),
            () => Task.Delay(TimeSpan.FromHours(1)).Wait(),
            () => listener.AcceptSocket(),
            () => client.Client.Receive(new byte[1]),
            () => accepted.Client.ReceiveAsync(new byte[1]).Wait(),
            () => Console.ReadLine(),
        ];
        foreach (Action wait in waits) new Thread(() => wait()) { IsBackground = true }.Start();
        Parallel.For(0, 8, _ => Thread.Sleep(1));
        Split.Run(seconds, extraInTen: 0);
        Environment.Exit(0);
    }
}
