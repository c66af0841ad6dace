# Every setting is optional. For a file that lists this cluster's queues, run: fairlead config init
# The keys are in /usr/share/doc/fairlead/docs/configuration.md.
version: 1
