#include "name_checks.hpp"

namespace t2s::test {
namespace {

std::string csharp_parameters(std::string_view signature, std::string_view name = "Shop.Cart.Add") {
  return readable(name, FrameKind::managed, signature).signature;
}

bool is_step(std::string_view name) { return is_state_machine_step({name, {}, {}, FrameKind::plain}); }

}  // namespace

TEST_CASE("C#'s state machines, lambdas and local functions are named after their method", "[symbols]") {
  check_names(
      FrameKind::managed,
      {{"Shop.Orders+<LoadAsync>d__5.MoveNext", "Shop.Orders.LoadAsync"},
       {"Orders+<Rows>d__8.<>m__Finally1", "Orders.Rows"},
       {"Orders+<Stream>d__9.System.Collections.Generic.IAsyncEnumerator<System.Int32>.MoveNextAsync", "Orders.Stream"},
       {"Orders+<>c__DisplayClass6_0.<Lambdas>b__1", "Orders.Lambdas (lambda)"},
       {"Orders+<>c.<Lambdas>b__6_0", "Orders.Lambdas (lambda)"},
       {"Orders+<>c+<<Send>b__10_0>d.MoveNext", "Orders.Send (lambda)"},
       {"Orders+<>c..cctor", "Orders (lambda)"},
       {"Orders.<Local>g__Inner|7_0", "Orders.Local.Inner"},
       {"Orders+<<AsyncLocal>g__Retry|11_0>d.MoveNext", "Orders.AsyncLocal.Retry"},
       {"Orders+<>c__DisplayClass2_0`1+<<Start>g__Bind|0>d[System.__Canon].MoveNext", "Orders.Start.Bind"},
       {"Shop.Orders.<.ctor>b__0_1", "Shop.Orders.Orders (lambda)"},
       {"Orders+<>c.<get_Total>b__3_0", "Orders.Total.get (lambda)"},
       {"Orders+<System-Collections-IEnumerable-GetEnumerator>d__3.MoveNext", "Orders.IEnumerable.GetEnumerator"},
       {"Orders.<>n__0", "Orders (generated)"},
       {"Program.<Main>$", "Program.Main"},
       {"Program.<Main>", "Program.Main"},
       {"<Program>$.<Main>$", "Program.Main"},
       {"Program+<<Main>$>d__0.MoveNext", "Program.Main"},
       {"Program.<<Main>$>g__Top|0_0", "Program.Main.Top"},
       {"Program+<>c__DisplayClass0_0+<<<Main>$>b__2>d.MoveNext", "Program.Main (lambda)"}});
}

TEST_CASE("C#'s types and members read as they are declared", "[symbols]") {
  check_names(
      FrameKind::managed,
      {{"Repo`1[System.__Canon].Find", "Repo<T>.Find"},
       {"Map`2[System.Int32,Shop.Orders+<Load>d__1].Add", "Map<T1, T2>.Add"},
       {"Repo`1+<SaveAsync>d__1`1[System.__Canon,System.Int32].MoveNext", "Repo<T>.SaveAsync"},
       {"Shop.Orders+Line+Tax.Calc", "Shop.Orders.Line.Tax.Calc"},
       {"<Program>F9F830C8DAC4BF92__Hidden.Go", "Hidden.Go"},
       {"Generated.<RegexGenerator_g>FAB12__Email_3+Runner.Scan", "Generated.Email.Runner.Scan"},
       {"<>f__AnonymousType3`2[System.Int32,System.__Canon].Equals", "(anonymous type).Equals"},
       {"Shop.Order.<Clone>$", "Shop.Order.Clone"},
       {"Shop.Repo`1[System.Guid]..ctor", "Shop.Repo<T>.Repo"},
       {"Shop.Cfg..cctor", "Shop.Cfg.Cfg (static)"},
       {"Orders.get_Total", "Orders.Total.get"},
       {"Orders.set_Item", "Orders.this[].set"},
       {"Orders.add_Changed", "Orders.Changed.add"},
       {"Native.add_history", "Native.add_history"},
       {"Money.op_Addition", "Money.operator +"},
       {"Money.op_LessThan", "Money.operator <"},
       {"Money.op_Implicit", "Money.implicit operator"},
       {"Shop.Orders.System.IDisposable.Dispose", "Shop.Orders.IDisposable.Dispose"},
       {"Shop.Orders.Shop.Api.IPriced.get_Price", "Shop.Orders.IPriced.Price.get"},
       {"List`1[X].System.Collections.Generic.IEnumerable<T>.GetEnumerator", "List<T>.IEnumerable<T>.GetEnumerator"},
       {"System.Net.IPAddress.Parse", "System.Net.IPAddress.Parse"},
       {"dynamicClass.lambda_method12", "Expression (generated)"},
       {"dynamicClass.Regex3_Scan", "Regex.Scan (generated)"}});
  CHECK(readable("Unity.Component.get_transform", FrameKind::managed).name == "Unity.Component.transform.get");
  CHECK(readable("Cart.get_total").name == "Cart.get_total");
  const ReadableName hidden = readable("<Import>F9F8__Hidden.Go", FrameKind::managed);
  CHECK(hidden.file == "Import");
  CHECK_FALSE(hidden.merges);
}

TEST_CASE("the generated names of F#, Visual Basic and Mono are readable", "[symbols]") {
  check_names(FrameKind::managed,
              {{"Shop.Orders+total@12-1.Invoke", "Shop.Orders.total (lambda)"},
               {"Orders+fetch@33.MoveNext", "Orders.fetch"},
               {"Orders+rows@8.GenerateNext", "Orders.rows"},
               {"Orders.loop@20", "Orders.loop"},
               {"Orders+Pipe #1 stage #2 at line 14@14.Invoke", "Orders (lambda)"},
               {"<StartupCode$App>.$Program.main@", "Program.main"},
               {"Shop.Orders+VB$StateMachine_3_LoadAsync.MoveNext", "Shop.Orders.LoadAsync"},
               {"Orders+_Closure$__4-0._Lambda$__1", "Orders (lambda)"},
               {"Orders+_Closure$__+VB$StateMachine___Lambda$__2-0.MoveNext", "Orders (lambda)"},
               {"Shop.Orders.<LoadAsync>d__5.MoveNext", "Shop.Orders.LoadAsync"},
               {"Shop.Orders/<Load>c__async0:MoveNext ()", "Shop.Orders.Load"},
               {"Shop.Orders/<Load>c__AnonStorey1:<>m__0 (int)", "Shop.Orders.Load (lambda)"},
               {"Shop.Repo`1/Row<T_REF>:Find<int> (int)", "Shop.Repo<T>.Row.Find"},
               {"Shop.Orders:.ctor ()", "Shop.Orders.Orders"},
               {"(wrapper managed-to-native) System.Threading.Thread:Sleep (int)", "System.Threading.Thread.Sleep"}});
}

TEST_CASE("a .NET signature has the types of C#, and no address", "[symbols]") {
  CHECK(csharp_parameters("(value class System.Nullable`1<int32>,!!0,pMT: 0x7f6937066c90)") == "(int?, U, ?)");
  CHECK(csharp_parameters("(value class System.ValueTuple`2<wchar,class System.String>,int32[,],int64&)") ==
        "((char, string), int[,], ref long)");
  CHECK(csharp_parameters("(int,unsigned int,unsigned int8*,class A.List`1<float64[]>)") ==
        "(nint, nuint, byte*, A.List<double[]>)");
  CHECK(csharp_parameters("(!0,!1&,!!1)", "Map`2[A,B].Add") == "(T1, ref T2, U2)");
  CHECK(csharp_parameters("(required_modifier System.InAttribute value class A.Point&)") == "(ref A.Point)");
  CHECK(csharp_parameters("(int32,value class <>c__DisplayClass7_0&)", "Cart.<Add>g__Inner|7_0") == "(int)");
  CHECK(csharp_parameters("()", "Cart+<Add>d__1.MoveNext").empty());
  CHECK(csharp_parameters("(int32)", "Cart+<>c.<Add>b__1_0").empty());
  CHECK(readable("System.IO.File.Open(System.String, Boolean ByRef, Byte[])").signature ==
        "(string, ref bool, byte[])");
  CHECK(readable("Shop.Cart:Add (int,single)").signature == "(int, float)");
}

TEST_CASE("only the body of an async method or iterator is a step of a state machine", "[symbols]") {
  CHECK(is_step("Shop!Orders+<LoadAsync>d__5.MoveNext()"));
  CHECK(is_step("Orders+<>c+<<Send>b__10_0>d.MoveNext"));
  CHECK(is_step("Orders+fetch@33.MoveNext"));
  CHECK_FALSE(is_step("Orders+<Rows>d__8.System.IDisposable.Dispose"));
  CHECK_FALSE(is_step("Orders+Enumerator.MoveNext"));
  CHECK_FALSE(is_step("Builder`1+Box`1[System.Int32,Orders+<LoadAsync>d__5].MoveNext"));
}

}  // namespace t2s::test
