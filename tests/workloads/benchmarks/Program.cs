// BenchmarkDotNet builds a program for this benchmark, and runs it in a process of its own.
using System.Runtime.CompilerServices;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;

BenchmarkRunner.Run<Sorting>(args: args);

public class Sorting
{
    private readonly int[] numbers = [.. Enumerable.Range(0, 100_000)];

    [Benchmark]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public int ShuffleAndSort()
    {
        for (int round = 0; round < 100; round++)
        {
            Random.Shared.Shuffle(numbers);
            Array.Sort(numbers);
        }
        return numbers[0];
    }
}
