import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CatalogMemoryTest {
    record Product(int id, String category) {}

    @Test
    void aLoadedCatalogStaysWithinItsBudget() throws Exception {
        List<Product> catalog = new ArrayList<>();
        for (int id = 0; id < 100_000; id++) {
            String category = "category-" + id % 50;
            catalog.add(new Product(id, category.intern()));
        }
        HeapBudget.assertWithin("catalog", catalog);
    }
}
