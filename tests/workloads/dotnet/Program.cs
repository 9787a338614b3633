// Programs whose profiles are known in advance. Usage: Workload MODE [SECONDS] [ARGUMENT]
using System.Diagnostics;

namespace Workload;

public static class Program
{
    public static int Main(string[] args)
    {
        double seconds = args.Length > 1 ? double.Parse(args[1]) : 2;
        int argument = args.Length > 2 ? int.Parse(args[2]) : 0;
        Console.WriteLine("started");
        switch (args[0])
        {
            case "split": Split.Run(seconds, extraInTen: argument); return 0;
            case "fail": Split.Run(seconds, extraInTen: 0); return argument;
            case "alloc": Allocations.Run(); return 0;
            case "lines": Lines.Run(seconds); return 0;
            case "waits": Waits.Run(seconds); return 0;
            case "varied": Varied.Run(seconds, threads: argument, rest: 1); return 0;
            case "steady": Varied.Run(seconds, threads: argument, rest: 50); return 0;
            case "echo": Console.WriteLine($"read {Console.ReadLine()}"); Split.Run(seconds, extraInTen: 0); return 0;
            case "named": Family.RunNamedThread(seconds); return 0;
            case "killer": Family.KillChild(seconds); return 0;
            case "parent":
                using (Process child = Process.Start(Environment.ProcessPath!, [typeof(Program).Assembly.Location, "split", "0.1"]))
                {
                    child.WaitForExit();
                }
                Split.Run(seconds, extraInTen: 0);
                return 0;
            case string mode when mode.StartsWith("cause-"): Causes.Run(mode["cause-".Length..], seconds); return 0;
            default: return 2;
        }
    }
}
