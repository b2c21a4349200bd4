# frozen_string_literal: true

require_relative "../guard"

module Rubylab
  module Worker
    module Guard
      # Gives the sqlite3 gem a private copy of any database that lies outside the side's own folders.
      module Sqlite
        # A database, and the files in which SQLite keeps writes that it has not yet folded in.
        SUFFIXES = ["", "-wal", "-journal"].freeze #: Array[String]
        URI = %r{\Afile:(?://[^/]*)?([^?#]*)(.*)\z}m.freeze #: Regexp
        ATTACHING = /\bATTACH\s+(?:DATABASE\s+)?'([^']*)'/i.freeze #: Regexp

        #: (Class) -> void
        def self.guard(driver)
          Guard.intercept_coming(driver, %i[initialize], self, :opening)
        end

        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.opening(database, arguments)
          return yield unless Guard.protects?("sqlite")

          name = arguments.first
          arguments[0] = private_name(name.respond_to?(:to_path) ? name.to_path : name) if name
          if Guard.settings&.fetch(:record)
            Guard.intercept(database.singleton_class, %i[prepare execute_batch2], self, :preparing)
          end
          yield
        end

        # Only a pilot looks at statements, so an attached database cannot be led to a copy.
        #: (untyped, Array[untyped]) { () -> untyped } -> untyped
        def self.preparing(_database, arguments)
          attached = arguments.first.to_s.scrub.scan(ATTACHING).flatten
          Guard.refuse(:store, "sqlite") if attached.any? { |name| private_name(name.to_s) != name }
          yield
        end

        #: (String) -> String
        def self.private_name(name)
          path, query = URI.match(name)&.captures
          return private_path(name) unless path
          return name if query.to_s.include?("mode=memory")

          decoded = path.b.gsub(/%\h\h/) { |escape| escape[1, 2].to_s.hex.chr }.force_encoding(name.encoding)
          copy = private_path(decoded)
          copy == decoded ? name : "file:#{copy.gsub(/[%?#]/) { |mark| format("%%%02X", mark.ord) }}#{query}"
        end

        #: (String) -> String
        def self.private_path(path)
          settings = Guard.settings
          return path if settings.nil? || ["", ":memory:"].include?(path)

          real = Guard.resolve(File.absolute_path(path))
          return path if Guard.within?(real, settings[:own] + settings[:writable])

          Guard.note(:read, real)
          copy = File.join(settings[:databases], real)
          make_folder(File.dirname(copy))
          copy_once(real, copy)
          copy
        end

        #: (String) -> void
        def self.make_folder(path)
          return if File.directory?(path)

          make_folder(File.dirname(path))
          Dir.mkdir(path)
        rescue Errno::EEXIST
          nil
        end

        # Several processes of a server may open it at once.
        #: (String, String) -> void
        def self.copy_once(original, copy)
          File.open("#{copy}.lock", "w") do |lock|
            lock.flock(File::LOCK_EX)
            next if File.exist?(copy)

            SUFFIXES.each do |suffix|
              IO.copy_stream(original + suffix, copy + suffix) if File.file?(original + suffix)
            end
          end
        end
        private_class_method :private_name, :private_path, :make_folder, :copy_once
      end
    end
  end
end
