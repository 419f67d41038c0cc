import java.util.LinkedList;
import java.util.List;

/**
 * Dumps a list that is linked both ways, whose dominator tree is as awkward as one gets.
 * Usage: java Chain DUMP NODES
 */
public class Chain {
    static final List<Object> NODES = new LinkedList<>();

    public static void main(String[] args) throws Exception {
        for (int i = Integer.parseInt(args[1]); i > 0; i--) NODES.add(null);
        Self.dump(args[0]);
    }
}
