// A service on loopback, for measuring what events cost. It prints its address. /orders/{id} is an ordinary request,
// each /loop does nothing but cause one kind of event, and /cpu gives the microseconds of CPU time used so far.
using Costs;

WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
WebApplication app = builder.Build();

app.MapGet("/cpu", () => (long)Environment.CpuUsage.TotalTime.TotalMicroseconds);
app.MapGet("/orders/{id}", Orders.GetAsync);
app.MapGet("/loop/allocate/{count}", (int count) => Loops.Allocate(count));
app.MapGet("/loop/queue/{count}", Loops.QueueAsync);
app.MapGet("/loop/wait/{count}", (int count) => Loops.Wait(count));
app.MapGet("/loop/contend/{count}", (int count) => Loops.Contend(count));
app.MapGet("/loop/throw/{count}", (int count) => Loops.Throw(count));
app.MapGet("/loop/await/{count}", Loops.AwaitAsync);

await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();
