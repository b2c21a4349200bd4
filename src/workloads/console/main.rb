# frozen_string_literal: true

# A CPU benchmark in the manner of OptCarrot: a small games console, emulated in pure Ruby that runs from 2.3 on.
# Usage: ruby main.rb [--frames=N] [--print-fps-history]

require_relative "machine"

frames = Integer(ARGV.join(" ")[/--frames=(\d+)/, 1] || 180)
machine = Console::Machine.new(Integer(ENV.fetch("RUBYLAB_SEED", "1")))
seconds = Array.new(frames) do
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  machine.frame
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

if ARGV.include?("--print-fps-history")
  puts "frame,fps-history"
  seconds.each_with_index { |time, frame| puts "#{frame},#{(1.0 / time).round(3)}" }
end
# Over the second half, so that a JIT has had its chance. The time of the whole process counts its warm-up.
late = seconds.drop(frames / 2)
puts "fps: #{(late.size / late.inject(0.0) { |sum, time| sum + time }).round(3)}"
puts "checksum: #{machine.checksum}"
