import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** What a JVM says of its own heap. */
final class Self {
    private Self() { }

    /** The total of the class histogram, which follows a full collection. */
    static long liveBytes() throws Exception {
        String histogram = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ')).trim());
    }

    /** Writes a dump, and then lets what that and the first histograms leave behind be collected. */
    static void dump(String path) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
        liveBytes();
        liveBytes();
    }
}
