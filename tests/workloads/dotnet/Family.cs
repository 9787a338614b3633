using System.Diagnostics;

namespace Workload;

// Processes and threads that the trace alone says little about.
public static class Family
{
    // The child never gets to list its methods.
    public static void KillChild(double seconds)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, [typeof(Family).Assembly.Location, "named", "60"])
        {
            RedirectStandardOutput = true,
        };
        using Process child = Process.Start(start)!;
        child.StandardOutput.ReadLine();
        Thread.Sleep(TimeSpan.FromSeconds(seconds));
        child.Kill();
        child.WaitForExit();
    }

    public static void RunNamedThread(double seconds)
    {
        var thread = new Thread(() => Split.Run(seconds, extraInTen: 0)) { Name = "Cruncher" };
        thread.Start();
        thread.Join();
    }
}
