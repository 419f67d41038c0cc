import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;

/** Fails a test whose heap exceeds a budget. Needs heapfold on the PATH. */
final class HeapBudget {
    private HeapBudget() {}

    /** Checks the live heap, with {@code subject} in it, against NAME.toml. The reports go to target/heapfold. */
    static void assertWithin(String name, Object subject) throws IOException, InterruptedException {
        Path output = Files.createDirectories(Path.of("target", "heapfold")).resolve(name);
        Path dump = Path.of(output + ".hprof");
        Files.deleteIfExists(dump);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump.toString(), true);
        Reference.reachabilityFence(subject);

        Process check = new ProcessBuilder("heapfold", "check", dump.toString(), "--budget", name + ".toml",
                "--junit", output + ".xml", "--markdown", output + ".md").redirectErrorStream(true).start();
        String report = new String(check.getInputStream().readAllBytes(), UTF_8);
        assertEquals(0, check.waitFor(), report);
    }
}
