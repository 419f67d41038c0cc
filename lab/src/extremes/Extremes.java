import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/**
 * Heaps that are each hard in one way.
 * Usage: java Extremes SHAPE COUNT. Prints "ready", then holds the heap until stdin closes.
 */
public class Extremes {
    static final SplittableRandom RANDOM = new SplittableRandom(1);

    static Object held;

    /** The template of the generated classes. */
    public static final class Generated {
        String name = "name-" + RANDOM.nextInt(100);
        int[] counts = new int[4];
    }

    static final class Link {
        Link next;
        String label;
    }

    static <T> List<T> list(int count, IntFunction<T> element) {
        List<T> list = new ArrayList<>(count);
        for (int i = 0; i < count; i++) list.add(element.apply(i));
        return list;
    }

    static Object classes(int count) throws Exception {
        byte[] template = Extremes.class.getResourceAsStream("Extremes$Generated.class").readAllBytes();
        List<Object> instances = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            var constructor = MethodHandles.lookup().defineHiddenClass(template, true).lookupClass().getConstructor();
            for (int copy = 0; copy < 10; copy++) instances.add(constructor.newInstance());
        }
        return instances;
    }

    static Object map(int count) {
        Map<String, String> map = new HashMap<>();
        for (int i = 0; i < count; i++) map.put("key-" + i, "value-" + RANDOM.nextInt(count / 4));
        return map;
    }

    static Object chains(int count) {
        Link head = null;
        LinkedList<String> list = new LinkedList<>();
        for (int i = 0; i < count / 2; i++) {
            Link link = new Link();
            link.next = head;
            link.label = "label-" + RANDOM.nextInt(1000);
            head = link;
            list.add("item-" + RANDOM.nextInt(1000));
        }
        return List.of(head, list);
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        held = switch (args[0]) {
            case "long" -> list(count, i -> "x".repeat(1000 + i % 7 * 9000) + RANDOM.nextInt(count / 20));
            case "distinct" -> list(count, i -> "distinct-value-" + i);
            case "utf16" -> list(count, i -> "\u5024\u6bb5\u3068\u540d\u524d-" + RANDOM.nextInt(count / 3));
            case "shared" -> {
                List<String> values = list(count, i -> "value-" + RANDOM.nextInt(count / 2));
                yield List.of(values, list(count * 2, i -> values.get(RANDOM.nextInt(count))));
            }
            case "classes" -> classes(count);
            case "map" -> map(count);
            case "chains" -> chains(count);
            case "linked" -> new LinkedList<>(list(count, i -> null));
            case "garbage" -> new ArrayList<>(list(count, i -> "value-" + RANDOM.nextInt(1000)).subList(0, count / 10));
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println("ready");
        while (System.in.read() >= 0) { }
    }
}
