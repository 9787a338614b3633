// A service on loopback with one route for each way in which work leaves its caller. It prints its address, and ends
// when its input does. With the argument "batch" it runs the same work once, with no server.
using Service;

if (args is ["batch"])
{
    Console.WriteLine(await Batch.RunAsync());
    return;
}

var builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
var app = builder.Build();
var client = new HttpClient(new SocketsHttpHandler { UseProxy = false });
app.MapGet("/orders/{id}", Routes.Order);
app.MapGet("/run", Routes.Run);
app.MapGet("/all", Routes.All);
app.MapGet("/stream", Routes.Stream);
app.MapGet("/value", Routes.Value);
app.MapGet("/timer", Routes.Timer);
app.MapGet("/forget", Routes.Forget);
app.MapGet("/loop", Routes.Loop);
app.MapGet("/block", Routes.Block);
app.MapGet("/fail", Routes.Fail);
app.MapGet("/call", () => Routes.Call(client));
app.MapGet("/downstream", () => Task.Delay(150));
app.MapGet("/ping", async () => await Task.Yield());
await app.StartAsync();
client.BaseAddress = new Uri(app.Urls.First());
Console.WriteLine(client.BaseAddress);
Console.In.ReadToEnd();
await app.StopAsync();
