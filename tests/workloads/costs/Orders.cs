namespace Costs;

public record Line(string Article, int Count, decimal Price);

public record Order(int Id, List<Line> Lines, decimal Total);

// A request awaits twice, takes a lock, builds and serializes 50 objects, and throws one time in a hundred.
public static class Orders
{
    private static readonly Dictionary<int, int> Views = [];

    public static async Task<Order> GetAsync(int id)
    {
        List<Line> lines = await LoadAsync(id);
        lock (Views)
        {
            Views[id % 100] = Views.GetValueOrDefault(id % 100) + 1;
        }
        if (id % 100 == 0) Loops.Throw(1);
        await Task.Yield();
        return new Order(id, lines, lines.Sum(line => line.Count * line.Price));
    }

    private static async Task<List<Line>> LoadAsync(int id)
    {
        await Task.Yield();
        return [.. Enumerable.Range(id, 50).Select(n => new Line($"article-{n}", n % 7, n % 90 + 0.99m)).OrderBy(line => line.Price)];
    }
}
