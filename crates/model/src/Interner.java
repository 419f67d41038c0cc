import java.lang.ref.WeakReference;

/** Gives equal Strings one instance, and forgets those that nothing else holds. About 40 bytes a value. */
public final class Interner {
    private static final Interner[] STRIPES = new Interner[16];

    static {
        for (int i = 0; i < STRIPES.length; i++) STRIPES[i] = new Interner();
    }

    private static final class Entry extends WeakReference<String> {
        Entry next;

        Entry(String value) {
            super(value);
        }
    }

    private Entry[] table = new Entry[16];
    private int entries;

    public static String intern(String value) {
        return value == null ? null : STRIPES[value.hashCode() * 0x9E3779B9 >>> 28].canonical(value);
    }

    private synchronized String canonical(String value) {
        for (Entry entry = table[bucket(value)]; entry != null; entry = entry.next) {
            String known = entry.get();
            if (value.equals(known)) return known;
        }
        if (entries == table.length) rebuild();
        link(new Entry(value), value);
        return value;
    }

    /** Drops the forgotten entries, and leaves the table at most half full. */
    private void rebuild() {
        Entry[] old = table;
        int live = 8;
        for (Entry entry : old) for (; entry != null; entry = entry.next) if (entry.get() != null) live++;
        table = new Entry[2 * live];
        entries = 0;
        for (Entry entry : old) {
            for (Entry next; entry != null; entry = next) {
                next = entry.next;
                String value = entry.get();
                if (value != null) link(entry, value);
            }
        }
    }

    private void link(Entry entry, String value) {
        entry.next = table[bucket(value)];
        table[bucket(value)] = entry;
        entries++;
    }

    private int bucket(String value) {
        return (value.hashCode() >>> 1) % table.length;
    }
}
