using System.Diagnostics;
using Xunit;

namespace UnitTests;

public class SlowTests
{
    [Fact]
    public void SortsForASecond()
    {
        var clock = Stopwatch.StartNew();
        int[] numbers = [.. Enumerable.Range(0, 100_000)];
        while (clock.Elapsed.TotalSeconds < 1)
        {
            Random.Shared.Shuffle(numbers);
            Array.Sort(numbers);
        }
        Assert.Equal(0, numbers[0]);
    }
}
