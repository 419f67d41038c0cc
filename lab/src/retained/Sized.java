import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads a catalogue and some other structures, dumps itself, and prints what the JVM measures: the deep size of each
 * static field by Instrumentation, and what the histogram loses when Catalog.products is cleared.
 * Usage: java -javaagent:JAR Sized DUMP RECORDS, with no standard input and with java.lang and java.util open.
 */
public class Sized {
    static Instrumentation instrumentation;

    static Object ring, maps, sharing, withClasses;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static long deepBytes(Object start) throws Exception {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> pending = new ArrayDeque<>(Collections.singleton(start));
        long bytes = 0;
        for (Object next; (next = pending.poll()) != null;) {
            if (next instanceof Class || next instanceof ClassLoader || !seen.add(next)) continue;
            bytes += instrumentation.getObjectSize(next);
            if (next instanceof Object[]) {
                for (Object element : (Object[]) next) if (element != null) pending.push(element);
            }
            for (Field field : REFERENCES.get(next.getClass())) {
                if (field.get(next) != null) pending.push(field.get(next));
            }
        }
        return bytes;
    }

    static final ClassValue<Field[]> REFERENCES = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            Deque<Field> fields = new ArrayDeque<>();
            for (; type != null; type = type.getSuperclass()) fields.addAll(Arrays.asList(type.getDeclaredFields()));
            fields.removeIf(field -> field.getType().isPrimitive() || Modifier.isStatic(field.getModifiers()));
            fields.forEach(field -> field.setAccessible(true));
            return fields.toArray(new Field[0]);
        }
    };

    static void build() {
        LinkedList<Object> list = new LinkedList<>();
        for (int i = 0; i < 1000; i++) list.add(new long[i % 9]);
        list.add(list);
        ring = list;

        Map<Object, Object> sorted = new TreeMap<>(), linked = new LinkedHashMap<>(), concurrent = new ConcurrentHashMap<>();
        for (int i = 0; i < 1000; i++) {
            sorted.put("key " + i, i);
            linked.put(i * 1024, "\u5024" + i);
            concurrent.put((long) i << 32 | i, sorted);
        }
        maps = new Object[] {sorted, linked, concurrent};
        sharing = new Object[] {Catalog.products.get(0), Catalog.products.get(0), ring};
        withClasses = new Object[] {Catalog.class, Sized.class.getClassLoader(), int.class, new int[3][5]};
    }

    public static void main(String[] args) throws Exception {
        Catalog.main(new String[] {args[1], "1"});
        build();
        Self.dump(args[0]);
        for (String field : new String[] {"ring", "maps", "sharing", "withClasses"}) {
            System.out.println("deep_bytes Sized." + field + " " + deepBytes(Sized.class.getDeclaredField(field).get(null)));
        }
        System.out.println("deep_bytes Catalog.products " + deepBytes(Catalog.products));
        long before = Self.liveBytes();
        Catalog.products = null;
        long after = Self.liveBytes();
        System.out.println("retained_bytes Catalog.products " + (before - after));
    }
}
