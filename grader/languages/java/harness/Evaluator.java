package grader_harness;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** Evaluates the statements and expressions of a script, in the form that script.py gives them. */
final class Evaluator {
    private final Script script;
    /** A list that was converted to an array for a call is that array from then on, so that changes to it show. */
    private final Map<Object, Object> converted = new IdentityHashMap<>();

    Evaluator(Script script) {
        this.script = script;
    }

    /** Each node is a list: its kind, then its parts. */
    Object value(Object tree, Map<String, Object> scope) {
        List<?> node = Json.list(tree);
        Object first = node.get(1), second = node.size() > 2 ? node.get(2) : null;
        Object third = node.size() > 3 ? node.get(3) : null;
        switch ((String) node.get(0)) {
            case "literal": return Decoder.decode(first);
            case "name": return scope.containsKey(first) ? latest(scope.get(first)) : script.lookUp((String) first);
            case "list": return values(first, scope);
            case "set": return new LinkedHashSet<>(values(first, scope));
            case "dict": return Decoder.map(values(first, scope));
            case "attribute": return attribute(value(first, scope), (String) second);
            case "item": return Protocols.item(value(first, scope), value(second, scope));
            case "slice": return Protocols.slice(value(first, scope), value(second, scope), value(third, scope));
            case "operator": return Operators.apply((String) first, value(second, scope), value(third, scope));
            case "negative": return Operators.negative(value(first, scope));
            case "not": return !Protocols.isTrue(value(first, scope));
            case "and", "or": {
                Object left = value(first, scope);
                return Protocols.isTrue(left) == node.get(0).equals("and") ? value(second, scope) : left;
            }
            case "if": return value(Protocols.isTrue(value(first, scope)) ? second : third, scope);
            case "lambda": return (Callable) (arguments, keywords) -> {
                Map<String, Object> inner = new HashMap<>(scope);
                assign(first, arguments, inner);
                return value(second, inner);
            };
            case "call": return call(callee(Json.list(first), scope), values(second, scope), Json.map(third), scope);
            case "collect": {
                Map<String, Object> inner = new HashMap<>(scope);
                inner.put("", new ArrayList<>()); // where "yield" finds it
                value(first, inner);
                return inner.get("");
            }
            case "yield": return Builtins.method(scope.get(""), "append").call(value(first, scope));
            case "assign": {
                Object value = value(second, scope);
                for (Object target : Json.list(first)) assign(target, value, scope);
                return null;
            }
            case "for": {
                for (var items = Protocols.iterator(value(second, scope)); items.hasNext(); Hooks.step()) {
                    assign(first, items.next(), scope);
                    value(third, scope);
                }
                return null;
            }
            case "while": {
                for (; Protocols.isTrue(value(first, scope)); Hooks.step()) value(second, scope);
                return null;
            }
            default: throw new IllegalStateException("unknown node " + node.get(0));
        }
    }

    private List<Object> values(Object trees, Map<String, Object> scope) {
        List<Object> values = new ArrayList<>();
        for (Object tree : Json.list(trees)) values.add(value(tree, scope));
        return values;
    }

    private Object latest(Object value) {
        while (converted.containsKey(value)) value = converted.get(value);
        return value;
    }

    private void assign(Object tree, Object value, Map<String, Object> scope) {
        List<?> target = Json.list(tree);
        switch ((String) target.get(0)) {
            case "name" -> scope.put((String) target.get(1), value);
            case "attribute" -> Members.set(value(target.get(1), scope), (String) target.get(2), value);
            case "item" -> Protocols.setItem(value(target.get(1), scope), value(target.get(2), scope), value);
            default -> {
                List<?> targets = Json.list(target.get(1)), items = Protocols.unpacked(value);
                if (items.size() != targets.size()) {
                    throw new ClassCastException(Sketch.detailed(value) + " should hold " + targets.size() + " values");
                }
                for (int i = 0; i < items.size(); i++) assign(targets.get(i), items.get(i), scope);
            }
        }
    }

    private Object attribute(Object owner, String name) {
        List<Object> found = Members.attribute(owner, name);
        if (found != null) return found.get(0);
        if (Members.has(owner, name)) return function(Members.methods(owner, name), owner);
        throw new NoSuchFieldError(Members.lacks(owner, "field", name));
    }

    private Object callee(List<?> node, Map<String, Object> scope) {
        if (!node.get(0).equals("attribute")) return value(node, scope);
        Object owner = value(node.get(1), scope);
        String name = (String) node.get(2);
        Callable builtIn = owner == null ? null : Builtins.method(owner, name);
        if (builtIn != null) return builtIn;
        List<Method> methods = Members.methods(owner, Members.getters(name));
        if (!methods.isEmpty()) return function(methods, owner);
        List<Object> held = Members.attribute(owner, name);
        if (held == null) throw new NoSuchMethodError(Members.lacks(owner, "method", name));
        return held.get(0);
    }

    private Object call(Object callee, List<Object> arguments, Map<String, Object> named, Map<String, Object> scope) {
        Map<String, Object> keywords = new LinkedHashMap<>();
        for (String name : named.keySet()) keywords.put(name, value(named.get(name), scope));
        if (callee instanceof Callable function) return function.call(arguments, keywords);
        if (callee instanceof Class<?> type) {
            boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
            if (inner) arguments.add(0, script.instanceOf(type.getEnclosingClass()));
            Constructor<?>[] constructors = type.getDeclaredConstructors();
            if (constructors.length > 0) return function(List.of(constructors), null).call(arguments, keywords);
        }
        List<Method> methods = callee == null || callee instanceof Class ? List.of() : Functions.of(callee);
        if (methods.isEmpty()) throw new NoSuchMethodError(Sketch.detailed(callee) + " cannot be called");
        return function(methods, callee).call(arguments, keywords);
    }

    /** With no `owner`, a method that is not static gets an object of its class. */
    Callable function(List<? extends Executable> overloads, Object owner) {
        return (arguments, keywords) -> {
            Overloads.Choice choice = Overloads.choose(overloads, arguments, keywords);
            for (int i = 0; i < choice.passed().length; i++) {
                Object before = choice.given().get(i), after = choice.passed()[i];
                if (before != after && (Protocols.isSequence(before) || before instanceof Map)) {
                    if (!(after instanceof java.util.Iterator)) converted.put(before, after);
                }
            }
            Executable target = choice.target();
            boolean onObject = target instanceof Method && !Modifier.isStatic(target.getModifiers());
            Object receiver = onObject && owner == null ? script.instanceOf(target.getDeclaringClass()) : owner;
            script.aboutToCall(target, choice.passed());
            return choice.invoke(receiver);
        };
    }
}
