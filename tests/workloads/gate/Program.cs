// A fixed amount of work in four stages, and the changes to it that scripts/check-accuracy gives to `check`.
// tests/workloads/native/gate.cpp is the same for native code.
// Usage: Gate same|hot|spread|faster|moved ROUNDS EXTRA
using System.Runtime.CompilerServices;

namespace Gate;

static class Program
{
    static int Main(string[] args)
    {
        ulong seed = 1;
        for (int round = int.Parse(args[1]); round > 0; round--) seed = Stages.Serve(seed, args[0], int.Parse(args[2]));
        return seed == 0 ? 1 : 0;
    }
}

static class Stages
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int Size = 100;

    // `extra` is the added work of `hot` and `spread`, in hundredths of IndexNames and of Render.
    [MethodImpl(Apart)]
    public static ulong Serve(ulong seed, string variant, int extra)
    {
        seed = variant == "moved" ? Seal(seed, Size) : Checksum(seed, variant == "faster" ? Size / 2 : Size);
        seed = SortOrders(seed, Size);
        seed = IndexNames(seed, variant == "hot" ? Size + extra : Size);
        seed = Render(seed, Size);
        return variant == "spread" ? Validate(seed, extra) + 1 : seed;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static ulong Mix(ulong value, int turns)
    {
        for (int turn = 0; turn < turns; turn++) value = (value ^ (value >> 29)) * 0x9E3779B97F4A7C15 + 1;
        return value;
    }

    [MethodImpl(Apart)]
    static ulong Checksum(ulong seed, int size) => Mix(seed, 2500 * size) + 1;

    // The same work as Checksum, under another name and another caller.
    [MethodImpl(Apart)]
    static ulong Digest(ulong seed, int size) => Mix(seed + 1, 2500 * size) + 1;

    [MethodImpl(Apart)]
    static ulong Seal(ulong seed, int size) => Digest(seed, size) + 1;

    [MethodImpl(Apart)]
    static ulong SortOrders(ulong seed, int size)
    {
        var orders = new ulong[500];
        for (int batch = 0; batch < size / 10; batch++)
        {
            for (int index = 0; index < orders.Length; index++) orders[index] = seed = Mix(seed, 1);
            Array.Sort(orders);
        }
        return seed + orders[0];
    }

    [MethodImpl(Apart)]
    static ulong IndexNames(ulong seed, int size)
    {
        var counts = new Dictionary<string, int>();
        for (int index = 0; index < 30 * size; index++)
        {
            seed = Mix(seed, 1);
            string name = $"customer number {seed % 500}";
            counts[name] = counts.GetValueOrDefault(name) + 1;
        }
        return seed + (ulong)counts.Count;
    }

    [MethodImpl(Apart)]
    static ulong Render(ulong seed, int size) =>
        Field8(Field7(Field6(Field5(Field4(Field3(Field2(Field1(seed, size), size), size), size), size), size), size), size) + 1;

    [MethodImpl(Apart)]
    static ulong Validate(ulong seed, int size) =>
        Field1(Field2(Field3(Field4(Field5(Field6(Field7(Field8(seed, size), size), size), size), size), size), size), size) + 1;

    [MethodImpl(Apart)] static ulong Field1(ulong seed, int size) => Mix(seed, 150 * size) + 1;
    [MethodImpl(Apart)] static ulong Field2(ulong seed, int size) => Mix(seed, 150 * size) + 2;
    [MethodImpl(Apart)] static ulong Field3(ulong seed, int size) => Mix(seed, 150 * size) + 3;
    [MethodImpl(Apart)] static ulong Field4(ulong seed, int size) => Mix(seed, 150 * size) + 4;
    [MethodImpl(Apart)] static ulong Field5(ulong seed, int size) => Mix(seed, 150 * size) + 5;
    [MethodImpl(Apart)] static ulong Field6(ulong seed, int size) => Mix(seed, 150 * size) + 6;
    [MethodImpl(Apart)] static ulong Field7(ulong seed, int size) => Mix(seed, 150 * size) + 7;
    [MethodImpl(Apart)] static ulong Field8(ulong seed, int size) => Mix(seed, 150 * size) + 8;
}
