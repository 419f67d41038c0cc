import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.IntFunction;

/**
 * Holds a known amount of each kind of waste, dumps itself, and then makes one fix at a time.
 * Prints the kind, owner and objects of each finding, and the bytes that its fix took from the histogram.
 * Usage: java Wasteful DUMP
 */
public class Wasteful {
    static final int COUNT = 20_000;

    // Each of these holds COUNT objects, and is its finding's owner unless the waste lies in their fields.
    static Object[] newLists, clearedMaps, viewedSets, wrappedLists, linkedLists, treeMaps, weakMaps, concurrentMaps,
            copyOnWriteLists, blockingQueues, roomyLists, listsOfNulls, roomyMaps, roomySets, roomyConcurrentMaps,
            roomyTables, roomyIdentityMaps, roomyDeques, orders, accounts, samples, buffers, slots, keys, noNames,
            flags, counters, leftovers;

    /** Holds what looks like waste and is none. */
    static Object[] innocent;

    static final class Order { Long id; }
    static final class FixedOrder { long id; }

    static class Account { Integer branch; int number; int check; }
    static final class Savings extends Account { }
    static class FixedAccount { int branch; int number; int check; }

    static final class Flagged { int id; boolean isOdd; }
    static final class FixedFlagged { int id; }

    static final class Counter { long hits; long since; }
    static final class FixedCounter { int hits; long since; }

    static final class Leftover { Object unused; long stamp; int id; }
    static final class FixedLeftover { long stamp; int id; }

    static final class Innocent { Integer cached; Object mixed; List<Object> full; List<Object> none; String blank; }

    static final Object ITEM = new Object();
    static final List<Object> NONE = new ArrayList<>();

    static final class Case {
        final String kind, owner, field;
        final int objects;
        final IntFunction<Object> fixed;

        Case(String kind, String owner, int objects, String field, IntFunction<Object> fixed) {
            this.kind = kind;
            this.owner = owner;
            this.objects = objects;
            this.field = field;
            this.fixed = fixed;
        }
    }

    static final List<Case> CASES = new ArrayList<>();

    static Object[] fill(Object[] holder, IntFunction<Object> make) {
        for (int i = 0; i < holder.length; i++) holder[i] = make.apply(i);
        return holder;
    }

    /** A case does not keep its array, which would make it an owner too. */
    static void waste(String kind, String field, String owner, int objects, IntFunction<Object> wasteful,
            IntFunction<Object> fixed) throws Exception {
        Wasteful.class.getDeclaredField(field).set(null, fill(new Object[COUNT], wasteful));
        CASES.add(new Case(kind, owner, objects, field, fixed));
    }

    static void elements(String kind, String field, IntFunction<Object> wasteful, IntFunction<Object> fixed)
            throws Exception {
        waste(kind, field, "Wasteful." + field + "[]", COUNT, wasteful, fixed);
    }

    static void empty(String field, IntFunction<Object> wasteful) throws Exception {
        elements("empty-collection", field, wasteful, i -> null);
    }

    static <C extends java.util.Collection<Object>> C with(C collection, Object item, int copies) {
        for (int i = 0; i < copies; i++) collection.add(item);
        return collection;
    }

    static Map<Object, Object> withFive(Map<Object, Object> map) {
        for (int i = 0; i < 5; i++) map.put(i, ITEM);
        return map;
    }

    static void emptyCollections() throws Exception {
        empty("newLists", i -> new ArrayList<>());
        empty("clearedMaps", i -> { Map<Object, Object> map = withFive(new LinkedHashMap<>()); map.clear(); return map; });
        empty("viewedSets", i -> { Set<Object> set = new HashSet<>(); set.iterator(); return set; });
        empty("wrappedLists", i -> Collections.synchronizedList(new ArrayList<>(4)));
        empty("linkedLists", i -> new LinkedList<>());
        empty("treeMaps", i -> { Map<Object, Object> map = new TreeMap<>(); map.entrySet(); return map; });
        empty("weakMaps", i -> new WeakHashMap<>());
        empty("concurrentMaps", i -> { Map<Object, Object> map = withFive(new ConcurrentHashMap<>()); map.clear(); return map; });
        empty("copyOnWriteLists", i -> new CopyOnWriteArrayList<>());
        empty("blockingQueues", i -> new LinkedBlockingQueue<>());
    }

    static void sparseCollections() throws Exception {
        String kind = "sparse-collection";
        elements(kind, "roomyLists", i -> with(new ArrayList<>(100), ITEM, 1 + i % 7),
                i -> with(new ArrayList<>(1 + i % 7), ITEM, 1 + i % 7));
        elements(kind, "listsOfNulls", i -> with(new ArrayList<>(100), null, 30), i -> with(new ArrayList<>(30), null, 30));
        elements(kind, "roomyMaps", i -> withFive(new HashMap<>(64)), i -> withFive(new HashMap<>(1)));
        elements(kind, "roomySets", i -> with(new HashSet<>(), ITEM, 1), i -> with(new HashSet<>(1), ITEM, 1));
        elements(kind, "roomyConcurrentMaps", i -> withFive(new ConcurrentHashMap<>(64)), i -> withFive(new ConcurrentHashMap<>(1)));
        elements(kind, "roomyTables", i -> withFive(new Hashtable<>(101)), i -> withFive(new Hashtable<>(7)));
        elements(kind, "roomyIdentityMaps", i -> withFive(new IdentityHashMap<>(64)), i -> withFive(new IdentityHashMap<>(5)));
        elements(kind, "roomyDeques", i -> with(new ArrayDeque<>(100), ITEM, 9), i -> with(new ArrayDeque<>(9), ITEM, 9));
    }

    static void boxes() throws Exception {
        // The first 128 come from the JVM's cache.
        waste("boxed-number", "orders", "Wasteful$Order.id", COUNT - 128,
                i -> { Order order = new Order(); order.id = (long) i; return order; }, i -> new FixedOrder());
        // Two accounts share each box.
        Integer[] branch = new Integer[1];
        waste("boxed-number", "accounts", "Wasteful$Account.branch", COUNT / 2, i -> {
            Account account = i % 3 == 0 ? new Savings() : new Account();
            if (i % 2 == 0) branch[0] = 1000 + i;
            account.branch = branch[0];
            return account;
        }, i -> new FixedAccount());
        waste("boxed-number", "samples", "Wasteful.samples[][]", COUNT * 3,
                i -> new Double[] {i + 0.1, i + 0.2, i + 0.3}, i -> new double[3]);
    }

    static void arrays() throws Exception {
        elements("zero-array", "buffers", i -> new byte[50 + i % 100], i -> null);
        elements("zero-array", "slots", i -> new String[12], i -> null);
        Map<Integer, Object> pool = new HashMap<>();
        IntFunction<Object> key = i -> new long[] {7, i % 10, 7};
        waste("duplicate-array", "keys", "Wasteful.keys[]", COUNT - 10, key, i -> pool.computeIfAbsent(i % 10, key::apply));
        waste("duplicate-array", "noNames", "Wasteful.noNames[]", COUNT - 1, i -> new Order[0],
                i -> pool.computeIfAbsent(-1, unused -> new Order[0]));
    }

    static void padding() throws Exception {
        waste("padding", "flags", "Wasteful$Flagged.isOdd", COUNT,
                i -> { Flagged it = new Flagged(); it.id = i << 12; it.isOdd = i % 2 == 1; return it; }, i -> new FixedFlagged());
        waste("padding", "counters", "Wasteful$Counter.hits", COUNT,
                i -> { Counter it = new Counter(); it.hits = -i * 1000L; it.since = (long) i << 30; return it; }, i -> new FixedCounter());
        waste("padding", "leftovers", "Wasteful$Leftover.unused", COUNT,
                i -> { Leftover it = new Leftover(); it.stamp = (long) i << 30; it.id = i << 12; return it; }, i -> new FixedLeftover());
    }

    static Object innocent(int i) {
        Innocent it = new Innocent();
        it.cached = i % 100;
        it.mixed = i % 2 == 0 ? (Object) (1000 + i) : ITEM;
        it.full = with(new ArrayList<>(), null, 10);
        it.none = NONE;
        it.blank = i < 100 ? new String(new char[3]) : null;
        return it;
    }

    public static void main(String[] args) throws Exception {
        emptyCollections();
        sparseCollections();
        boxes();
        arrays();
        padding();
        innocent = fill(new Object[COUNT], Wasteful::innocent);
        Self.dump(args[0]);

        long[] live = new long[CASES.size() + 1];
        live[0] = Self.liveBytes();
        for (int i = 0; i < CASES.size(); i++) {
            fill((Object[]) Wasteful.class.getDeclaredField(CASES.get(i).field).get(null), CASES.get(i).fixed);
            live[i + 1] = Self.liveBytes();
        }
        for (int i = 0; i < CASES.size(); i++) {
            Case it = CASES.get(i);
            System.out.println(it.kind + " " + it.owner + " " + it.objects + " " + (live[i] - live[i + 1]));
        }
    }
}
