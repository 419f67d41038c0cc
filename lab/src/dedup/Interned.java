/**
 * Holds COUNT distinct Strings, interned or not, and prints its anonymous resident memory in KiB.
 * Usage: java Interned COUNT true|false
 */
public class Interned {
    static String[] held;

    public static void main(String[] args) throws Exception {
        held = new String[Integer.parseInt(args[0])];
        for (int i = 0; i < held.length; i++) {
            String value = "value-" + i;
            held[i] = Boolean.parseBoolean(args[1]) ? value.intern() : value;
        }
        // The table grows in the background, after a collection.
        for (int i = 0; i < 3; i++) {
            System.gc();
            Thread.sleep(500);
        }
        for (String line : java.nio.file.Files.readAllLines(java.nio.file.Paths.get("/proc/self/status"))) {
            if (line.startsWith("RssAnon")) System.out.println(line.replaceAll("\\D", ""));
        }
    }
}
