# The same project, for Make.
NVCC = nvcc
NVCCFLAGS = -O2 -std=c++17 -arch=sm_75 --extended-lambda --expt-relaxed-constexpr
OBJECTS = forces.o main.o step.o

particles: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) $(LDFLAGS) $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -dc $< -o $@

%.o: %.cpp
	$(NVCC) $(NVCCFLAGS) -MMD -c $< -o $@

-include $(OBJECTS:.o=.d)
